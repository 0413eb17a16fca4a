swaggerVersion: "1.2"
