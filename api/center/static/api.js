// Calls to the server. The key is kept for this tab alone and sent in a header: there is no cookie for another site to use.

const KEY = "wellworn.key";

export const key = () => sessionStorage.getItem(KEY);

export function signOut() {
  sessionStorage.removeItem(KEY);
  location.reload();
}

export class Refusal extends Error {
  constructor({ message, extensions }) {
    super(message);
    this.code = extensions?.code;
    this.field = extensions?.field;
  }
}

// A whole number past 2^53 would be rounded, and two different works would look alike.
const exactly = (_, value, context) => (/^-?\d{16,}$/.test(context?.source) ? JSON.rawJSON(context.source) : value);

export const parse = (text) => JSON.parse(text, exactly);

let revisions = "";

async function request(path, options = {}, secret = key()) {
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json", "wellworn-revision": revisions };
  let answer;
  try {
    const response = await fetch(path, { ...options, headers, cache: "no-store" });
    revisions = response.headers.get("wellworn-revision") ?? revisions;
    answer = parse(await response.text());
  } catch {
    throw new Refusal({ message: "The server does not answer. Is `wellworn serve` still running?" });
  }
  if (answer.errors) throw new Refusal(answer.errors[0]);
  return answer;
}

export async function ask(query, variables = {}, secret = key()) {
  return (await request("graphql", { method: "POST", body: JSON.stringify({ query, variables }) }, secret)).data;
}

export const flywheel = (parameters) => request(`api/flywheel?${new URLSearchParams(parameters)}`);

export const nodeTypeNames = async (namespace) =>
  (await ask("query($namespace: String) { flywheel(namespace: $namespace) { coverage { nodeType } } }", { namespace })).flywheel.coverage.map((row) => row.nodeType);

export async function signIn(secret) {
  if (!/^[ -~]+$/.test(secret)) throw new Refusal({ message: "This key holds a character that no key has." });
  await ask("{ namespaces(first: 1) { runs } }", {}, secret);
  sessionStorage.setItem(KEY, secret);
}

export async function redeem(ticket) {
  await signIn((await request("api/ticket/redeem", { method: "POST" }, ticket)).key);
}

/** Calls `onChange` with each state change that the key sees, and `onEnd` once the key no longer holds. */
export function watch(onChange, onEnd) {
  const address = new URL("graphql", location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address, "graphql-transport-ws");
  const send = (message) => socket.send(JSON.stringify(message));
  const query = "subscription { stateChanges { patternId templateId name state } }";
  socket.onopen = () => send({ type: "connection_init", payload: { authorization: `Bearer ${key()}` } });
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "connection_ack") send({ id: "changes", type: "subscribe", payload: { query } });
    else if (payload?.data) onChange(payload.data.stateChanges);
    else if (payload?.errors?.[0].extensions.code === "UNAUTHENTICATED") onEnd();
  };
  socket.onclose = () => setTimeout(() => key() && watch(onChange, onEnd), 5000);
}
