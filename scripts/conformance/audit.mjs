// The audit suite of GraphQL over HTTP. Every MUST and SHOULD has to pass.
import { auditServer } from "graphql-http";

const { WELLWORN_URL: url, WELLWORN_API_KEY: key } = process.env;
const results = await auditServer({
  url: `${url}/graphql`,
  fetchFn: (address, options) =>
    fetch(address, { ...options, headers: { ...options?.headers, authorization: `Bearer ${key}` } }),
});
for (const level of ["MUST", "SHOULD", "MAY"]) {
  const audits = results.filter(({ name }) => name.startsWith(level));
  const failed = audits.filter(({ status }) => status !== "ok");
  console.log(`${level}: ${audits.length - failed.length} of ${audits.length} pass`);
  for (const { name, reason } of failed) console.log(`  ${name}: ${reason}`);
  if (level !== "MAY" && (failed.length || !audits.length)) process.exitCode = 1;
}
