/**
 * What a script reads as an error's `stack`: the message alone. The frames are those of the linked program,
 * and would tell a script that it is traced. No getter of the script's runs here.
 * @param {object} error
 */
export function stackText(error) {
  const message = Object.getOwnPropertyDescriptor(error, "message")?.value;
  return typeof message === "string" ? message : "";
}
