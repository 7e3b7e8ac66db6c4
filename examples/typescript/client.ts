// Sorts numbers by their prime factors on one Solve stream. Usage: node client.ts HOST:PORT

import { join } from "node:path";

import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { load } from "@grpc/proto-loader";

import type { Answer } from "./generated/akin/labeler/v1/Answer.ts";
import type { Question__Output } from "./generated/akin/labeler/v1/Question.ts";
import type { SolveResponse__Output } from "./generated/akin/solver/v1/SolveResponse.ts";
import type { ProtoGrpcType } from "./generated/solver.ts";

function computeGcd(a: number, b: number): number {
  return b === 0 ? a : computeGcd(b, a % b);
}

// Ask your model, your database or your crowd here.
function answerQuestion({ id, a, b }: Question__Output): Answer {
  return { id, verdict: computeGcd(Number(a?.id), Number(b?.id)) > 1 ? "VERDICT_YES" : "VERDICT_NO" };
}

const definition = await load("akin/solver/v1/solver.proto", {
  includeDirs: [join(import.meta.dirname, "../../proto")],
  longs: String,
  defaults: true,
});
const { akin } = loadPackageDefinition(definition) as unknown as ProtoGrpcType;
const solver = new akin.solver.v1.SolverService(process.argv[2], credentials.createInsecure());

const numbers = Array.from({ length: 998 }, (_, index) => index + 2).filter((n) => 210n ** 9n % BigInt(n) === 0n);
const stream = solver.Solve();
// The server stores the answers of a named run, so running this again asks no pair twice.
stream.write({ run: "numbers-typescript", items: numbers.map((n) => ({ id: String(n) })) });
for await (const response of stream as AsyncIterable<SolveResponse__Output>) {
  if (response.questions.length > 0) {
    stream.write({ answers: response.questions.map(answerQuestion) });
  }
  for (const item of response.result?.items ?? []) {
    console.log([item.id, ...item.clusters].join(" "));
  }
}
solver.close();
