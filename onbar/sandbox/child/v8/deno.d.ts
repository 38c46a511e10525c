// What these files use of Deno. Its own declarations are inside its program, where tsc cannot read them.
declare const Deno: any;
declare const TextDecoder: any;
declare const TextEncoder: any;
declare const performance: { now(): number };
declare module "node:v8";
declare module "node:vm";
