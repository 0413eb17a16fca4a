AWSTemplateFormatVersion: "2010-09-09"
Description: Sign-in for an MCP endpoint

# Each scope that a tool names goes in the places marked YOURS. The build says when one is missing.

Parameters:
  Name:
    Type: String
  Url:
    Type: String
  PageCallbackUrl:
    Type: String
  FirstUserEmail:
    Type: String
  ExtraCallbackUrl:
    Type: String
  WithMachineClient:
    Type: String
  Auth:
    Type: String

Conditions:
  # Under another Auth the pool keeps its users and clients, and has no page to sign in at.
  InUse: !Equals [!Ref Auth, cognito]
  HasFirstUser: !Not [!Equals [!Ref FirstUserEmail, ""]]
  HasExtraCallback: !Not [!Equals [!Ref ExtraCallbackUrl, ""]]
  RegionHasCimd: !And [!Condition InUse, !Not [!Equals [!Ref AWS::Region, me-central-1]]]
  HasMachineClient: !Equals [!Ref WithMachineClient, "true"]

Resources:
  UserPool:
    Type: AWS::Cognito::UserPool
    DeletionPolicy: Retain # Accounts cannot be made again from a template.
    UpdateReplacePolicy: Retain
    DependsOn: PoolMayInvoke # Without it, the pool could issue no token.
    Properties:
      UserPoolName: !Ref Name
      UserPoolTier: ESSENTIALS
      DeletionProtection: ACTIVE
      # With no DcrConfiguration, clients cannot register themselves either.
      AdminCreateUserConfig: { AllowAdminCreateUserOnly: true }
      UsernameAttributes: [email]
      UsernameConfiguration: { CaseSensitive: false }
      AutoVerifiedAttributes: [email]
      UserAttributeUpdateSettings: { AttributesRequireVerificationBeforeUpdate: [email] }
      LambdaConfig:
        # Version 2 reaches people's access tokens, and is not called for machines'.
        PreTokenGenerationConfig: { LambdaArn: !GetAtt EmailClaim.Arn, LambdaVersion: V2_0 }
      AccountRecoverySetting:
        RecoveryMechanisms: [{ Name: verified_email, Priority: 1 }]
      MfaConfiguration: OPTIONAL
      EnabledMfas: [SOFTWARE_TOKEN_MFA]
      Policies:
        PasswordPolicy: { MinimumLength: 12, TemporaryPasswordValidityDays: 7 }

  # Cognito's access tokens name no address. This adds a verified one, for ctx.caller.email.
  # It is kept with the pool, which signs nobody in without it.
  EmailClaim:
    Type: AWS::Lambda::Function
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      # checkov:skip=CKV_AWS_115:A limit would refuse sign-ins, which Cognito limits itself.
      # checkov:skip=CKV_AWS_116:It is never invoked asynchronously, so it has no dead letters.
      # checkov:skip=CKV_AWS_117:It uses no network.
      Runtime: python3.13
      Handler: index.handler
      Role: !GetAtt EmailClaimRole.Arn
      Code:
        ZipFile: |
          def handler(event, context):
              user, claims = event["request"]["userAttributes"], {}
              if user.get("email") and user.get("email_verified") == "true":
                  claims = {"email": user["email"], "email_verified": True}
              event["response"]["claimsAndScopeOverrideDetails"] = {
                  "accessTokenGeneration": {"claimsToAddOrOverride": claims},
                  "groupOverrideDetails": event["request"]["groupConfiguration"],
              }
              return event

  EmailClaimRole:
    Type: AWS::IAM::Role
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: lambda.amazonaws.com }
            Action: sts:AssumeRole

  PoolMayInvoke:
    Type: AWS::Lambda::Permission
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      FunctionName: !Ref EmailClaim
      Action: lambda:InvokeFunction
      Principal: cognito-idp.amazonaws.com
      # It comes before the pool, and so cannot name it. The function holds and reaches nothing.
      SourceArn: !Sub arn:${AWS::Partition}:cognito-idp:${AWS::Region}:${AWS::AccountId}:userpool/*

  Domain:
    Type: AWS::Cognito::UserPoolDomain
    Condition: InUse
    Properties:
      UserPoolId: !Ref UserPool
      ManagedLoginVersion: 2
      # It must be unique in the Region, as the id at the end of this stack's ARN is.
      Domain: !Join ["-", [mcp, !Select [2, !Split ["/", !Ref AWS::StackId]]]]

  ResourceServer:
    Type: AWS::Cognito::UserPoolResourceServer
    Properties:
      UserPoolId: !Ref UserPool
      Name: MCP endpoint
      Identifier: !Ref Url # Clients ask for a token for the URL, and Cognito matches it exactly.
      Scopes:
        - { ScopeName: use, ScopeDescription: Use this MCP server }
        # YOURS: - { ScopeName: orders.read, ScopeDescription: Read orders }

  PublicClient:
    Type: AWS::Cognito::UserPoolClient
    DependsOn: ResourceServer
    Properties:
      UserPoolId: !Ref UserPool
      ClientName: MCP clients
      GenerateSecret: false
      SupportedIdentityProviders: [COGNITO]
      PreventUserExistenceErrors: ENABLED
      EnableTokenRevocation: true
      AccessTokenValidity: 10 # A user who is disabled keeps their access for this long.
      TokenValidityUnits: { AccessToken: minutes }
      # MCP demands rotation for public clients, and Cognito refuses it with ALLOW_REFRESH_TOKEN_AUTH.
      RefreshTokenRotation: { Feature: ENABLED, RetryGracePeriodSeconds: 30 }
      ExplicitAuthFlows: [ALLOW_USER_SRP_AUTH]
      AllowedOAuthFlowsUserPoolClient: true
      AllowedOAuthFlows: [code]
      AllowedOAuthScopes:
        - openid
        - email
        - phone # The pool advertises it, and some clients ask for all that is advertised.
        - profile
        - !Sub ${Url}/use
        # YOURS: - !Sub ${Url}/orders.read
      CallbackURLs:
        - https://claude.ai/api/mcp/auth_callback
        - https://chatgpt.com/connector_platform_oauth_redirect
        - https://vscode.dev/redirect
        - https://www.cursor.com/agents/mcp/oauth/callback
        - cursor://anysphere.cursor-mcp/oauth/callback
        - http://localhost/callback # Claude Code. On loopback, Cognito accepts any port.
        - http://127.0.0.1/callback
        - http://127.0.0.1:33418/ # VS Code
        - http://localhost:8787/callback # Cursor
        - http://localhost:6274/oauth/callback # MCP Inspector
        - !If [HasExtraCallback, !Ref ExtraCallbackUrl, !Ref AWS::NoValue]

  Branding:
    Type: AWS::Cognito::ManagedLoginBranding
    Condition: InUse
    Properties:
      UserPoolId: !Ref UserPool
      ClientId: !Ref PublicClient
      UseCognitoProvidedValues: true

  # The page only has to learn who is there, so it needs none of the tools' scopes.
  PageClient:
    Type: AWS::Cognito::UserPoolClient
    DependsOn: ResourceServer
    Properties:
      UserPoolId: !Ref UserPool
      ClientName: Questions and connections
      GenerateSecret: false
      SupportedIdentityProviders: [COGNITO]
      PreventUserExistenceErrors: ENABLED
      ExplicitAuthFlows: [ALLOW_USER_SRP_AUTH]
      RefreshTokenValidity: 1 # In days. Cognito always issues one, and the page has no use for it.
      AccessTokenValidity: 15 # As long as a sign-in to the page lasts.
      TokenValidityUnits: { AccessToken: minutes }
      AllowedOAuthFlowsUserPoolClient: true
      AllowedOAuthFlows: [code]
      AllowedOAuthScopes: [openid, email, !Sub "${Url}/use"]
      CallbackURLs: [!Ref PageCallbackUrl]

  PageBranding:
    Type: AWS::Cognito::ManagedLoginBranding
    Condition: InUse
    Properties:
      UserPoolId: !Ref UserPool
      ClientId: !Ref PageClient
      UseCognitoProvidedValues: true

  # These clients need no client id: each names itself by the URL of its own metadata.
  ChatClients:
    Type: AWS::Cognito::CIMDPolicy
    Condition: RegionHasCimd
    DependsOn: Domain
    Metadata:
      cfn-lint: { config: { ignore_checks: [E3006] } } # The SAM CLI's copy predates this type.
    Properties:
      UserPoolId: !Ref UserPool
      ClientId: !Ref PublicClient
      PolicyName: chat
      URLPatterns:
        - https://claude.ai/oauth/mcp-oauth-client-metadata
        - https://chatgpt.com/oauth/client.json
        - https://chatgpt.com/oauth/*/client.json

  EditorClients:
    Type: AWS::Cognito::CIMDPolicy
    Condition: RegionHasCimd
    DependsOn: ChatClients
    Metadata:
      cfn-lint: { config: { ignore_checks: [E3006] } } # The SAM CLI's copy predates this type.
    Properties:
      UserPoolId: !Ref UserPool
      ClientId: !Ref PublicClient
      PolicyName: editors
      URLPatterns:
        - https://claude.ai/oauth/claude-code-client-metadata
        - https://vscode.dev/oauth/client-metadata.json
        - https://cursor.com/oauth/mcp-client.json

  MachineClient:
    Type: AWS::Cognito::UserPoolClient
    Condition: HasMachineClient
    DependsOn: ResourceServer
    Properties:
      UserPoolId: !Ref UserPool
      ClientName: Machines
      GenerateSecret: true
      ExplicitAuthFlows: [ALLOW_REFRESH_TOKEN_AUTH]
      AllowedOAuthFlowsUserPoolClient: true
      AllowedOAuthFlows: [client_credentials]
      AllowedOAuthScopes:
        - !Sub ${Url}/use
        # YOURS: only those that machines should have.

  FirstUser:
    Type: AWS::Cognito::UserPoolUser
    Condition: HasFirstUser
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      UserPoolId: !Ref UserPool
      Username: !Ref FirstUserEmail
      DesiredDeliveryMediums: [EMAIL]
      UserAttributes:
        - { Name: email, Value: !Ref FirstUserEmail }
        - { Name: email_verified, Value: "true" }

Outputs:
  UserPoolId:
    Value: !Ref UserPool
  Issuer:
    Value: !Sub https://${UserPool.ProviderName}
  LoginUrl:
    Condition: InUse
    Value: !Sub https://${Domain}.auth.${AWS::Region}.amazoncognito.com
  ScopePrefix:
    Value: !Sub ${Url}/
  ClientId:
    Value: !Ref PublicClient
  PageClientId:
    Value: !Ref PageClient
  MachineClientId:
    Condition: HasMachineClient
    Value: !Ref MachineClient
