// The support agent in the Vercel AI SDK. Its input and output are those of agent.py.
import { createInterface } from "node:readline";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

const TOOLS = {
  get_order: ["Look up an order.", { order_id: z.string() }],
  get_customer: ["Look up a customer.", { email: z.string() }],
  get_shipment: ["Find out where a parcel is.", { tracking_number: z.string() }],
  issue_refund: ["Pay an order's total back.", { order_id: z.string(), amount: z.number() }],
};

for await (const line of createInterface({ input: process.stdin })) {
  const task = JSON.parse(line);
  const calls = [];
  const tools = Object.entries(TOOLS).map(([name, [description, fields]]) => {
    const execute = async (args) => {
      calls.push([name, args]);
      return task.results[name];
    };
    return [name, tool({ description, inputSchema: z.object(fields), execute })];
  });
  await generateText({
    model: openai("gpt-4o"),
    system: task.prompt,
    prompt: task.text,
    tools: Object.fromEntries(tools),
    stopWhen: stepCountIs(10),
  });
  console.log(JSON.stringify(calls));
}
