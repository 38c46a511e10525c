// The image of these tests: it runs whatever script it is sent.
(operation, argument, host, data) => {
  if (operation === "data") return `${argument} ${data.length} ${data.slice(-3)}`;
  if (operation === "echo") return argument;
  if (operation === "json") return JSON.stringify(argument);
  globalThis.host = host;
  return String((0, eval)(argument));
};
