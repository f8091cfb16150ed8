"""The root fields of the schema, one module a subject. Each resolver calls one operation in `graph`."""
