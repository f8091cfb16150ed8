// A query, a mutation, an error and a subscription through urql and Apollo Client, in their default setups.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { Client, cacheExchange, fetchExchange, subscriptionExchange } from "@urql/core";
import { createClient } from "graphql-ws";
import WebSocket from "ws";

const url = `${process.env.WELLWORN_URL}/graphql`;
const headers = { Authorization: `Bearer ${process.env.WELLWORN_API_KEY}` };
const socket = () => createClient({ url: url.replace("http", "ws"), webSocketImpl: WebSocket, connectionParams: headers });

const MATCH = gql`query Match($work: WorkInput!) { match(work: $work) { id zone drafts { output } } }`;
const RECORD = gql`mutation Record($runs: [RunInput!]!) { record(runs: $runs) { impl { id accepted } pattern { id } } }`;
const DEPRECATE = gql`mutation Deprecate($id: ID!) { deprecate(patternId: $id, reason: "old") { id } }`;
const CHANGES = gql`subscription Changes($org: String!) { stateChanges(namespace: $org) { patternId state } }`;

function urql(options) {
  const client = new Client({ url, fetchOptions: { headers }, exchanges: [cacheExchange, fetchExchange], ...options });
  const dataOf = ({ data, error }) => (error ? Promise.reject(error.graphQLErrors[0] ?? error) : data);
  return {
    query: (document, variables) => client.query(document, variables).toPromise().then(dataOf),
    mutate: (document, variables) => client.mutation(document, variables).toPromise().then(dataOf),
    subscribe: (document, variables, next) => client.subscription(document, variables).subscribe(next),
  };
}

function urqlOverWebSocket() {
  const ws = socket();
  const forwardSubscription = (request) => ({ subscribe: (sink) => ({ unsubscribe: ws.subscribe(request, sink) }) });
  return urql({ exchanges: [cacheExchange, fetchExchange, subscriptionExchange({ forwardSubscription })] });
}

function apollo() {
  const isSubscription = ({ operationType }) => operationType === "subscription";
  const link = ApolloLink.split(isSubscription, new GraphQLWsLink(socket()), new HttpLink({ uri: url, headers }));
  const client = new ApolloClient({ link, cache: new InMemoryCache() });
  const dataOf = (result) => result.then(({ data }) => data, (error) => Promise.reject(error.errors?.[0] ?? error));
  return {
    query: (query, variables) => dataOf(client.query({ query, variables })),
    mutate: (mutation, variables) => dataOf(client.mutate({ mutation, variables })),
    subscribe: (query, variables, next) => client.subscribe({ query, variables }).subscribe(next),
  };
}

async function check(org, client) {
  const work = (name) => ({ namespace: `${org}/shop`, nodeType: "greeting", input: { name } });
  const run = (name) => ({ work: work(name), actor: "model", output: `Hello, ${name}`, verdict: { evaluator: "tests", accepted: true } });
  const changes = [];
  const subscription = client.subscribe(CHANGES, { org }, (result) => changes.push(result));

  assert.equal((await client.query(MATCH, { work: work("Ada") })).match.zone, "CREATE");
  assert.ok((await client.mutate(RECORD, { runs: [run("Ada")] })).record[0].impl.accepted);
  assert.equal((await client.query(MATCH, { work: work("Alan") })).match.drafts[0].output, "Hello, Alan");
  await assert.rejects(client.query(MATCH, { work: { ...work("Ada"), namespace: org } }), {
    extensions: { code: "BAD_INPUT", field: "work.namespace" },
  });

  // Nothing says when the stream has started, so new patterns are deprecated until one is reported.
  for (let round = 0; round < 30 && !changes.length; round++) {
    const { record } = await client.mutate(RECORD, { runs: [{ ...run("Ada"), work: { ...work("Ada"), nodeType: `kind${round}` } }] });
    await client.mutate(DEPRECATE, { id: record[0].pattern.id });
    await sleep(1000);
  }
  subscription.unsubscribe();
  assert.ifError(changes[0]?.error);
  assert.equal(changes[0]?.data.stateChanges.state, "DEPRECATED");
  console.log(`${org}: queries, mutations, errors and subscriptions work.`);
}

await check("urql-sse", urql({ fetchSubscriptions: true }));
await check("urql-websocket", urqlOverWebSocket());
await check("apollo-websocket", apollo());
process.exit(0);
