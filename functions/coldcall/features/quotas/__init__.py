"""`ctx.limit`: quotas for a tenant or a plan."""
