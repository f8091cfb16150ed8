schema:
  ${WELLWORN_URL}/graphql:
    headers:
      Authorization: Bearer ${WELLWORN_API_KEY}
documents: client.ts
generates:
  generated/:
    preset: client
    config:
      documentMode: string
      enumsAsTypes: true
      scalars: { JSON: unknown, DateTime: string, Date: string }
