// The loop, through the types that GraphQL Code Generator makes from the running server's schema.
import assert from "node:assert/strict";
import { graphql } from "./generated";
import type { TypedDocumentString } from "./generated/graphql";

async function ask<Result, Variables>(query: TypedDocumentString<Result, Variables>, variables: Variables) {
  const response = await fetch(`${process.env.WELLWORN_URL}/graphql`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${process.env.WELLWORN_API_KEY}` },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await response.json();
  assert.equal(errors, undefined);
  return data as Result;
}

const MATCH = graphql(`
  query Match($work: WorkInput!) { match(work: $work) { id zone drafts { output } } }
`);
const RECORD = graphql(`
  mutation Record($runs: [RunInput!]!) { record(runs: $runs) { impl { id } } }
`);
const JUDGE = graphql(`
  mutation Judge($id: ID!) { judge(implId: $id, verdict: { evaluator: "tests", accepted: true }) { accepted } }
`);

async function main() {
  const work = (name: string) => ({ namespace: "acme/shop", nodeType: "greeting", input: { name } });
  const { match } = await ask(MATCH, { work: work("Ada") });
  assert.equal(match.zone, "CREATE");
  const run = { work: work("Ada"), actor: "model", followed: [match.id], output: "Hello, Ada" };
  const { record } = await ask(RECORD, { runs: [run] });
  assert.ok((await ask(JUDGE, { id: record[0].impl.id })).judge.accepted);
  assert.equal((await ask(MATCH, { work: work("Alan") })).match.drafts[0].output, "Hello, Alan");
  console.log("The generated client type-checks, and gets a draft.");
}

main();
