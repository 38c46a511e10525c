import { Lexer } from "marked";
import { el } from "../../chart/page/js/dom.js";

/** @import { MarkedToken, Token, Tokens } from "marked" */

/** @param {"th" | "td"} tag @param {Tokens.TableCell[]} cells */
function tableRow(tag, cells) {
  return el("tr", {}, ...cells.map(({ tokens, align }) => el(tag, { class: align }, ...nodes(tokens))));
}

/** @param {MarkedToken} token @returns {Node | string | (Node | string)[]} */
function node(token) {
  switch (token.type) {
    case "space":
      return [];
    case "paragraph":
      return el("p", {}, ...nodes(token.tokens));
    case "heading":
      return el("h3", {}, ...nodes(token.tokens));
    case "strong":
    case "em":
    case "blockquote":
      return el(token.type, {}, ...nodes(token.tokens));
    case "hr":
    case "br":
      return el(token.type);
    case "code":
      return el("pre", {}, token.text);
    case "codespan":
      return el("code", {}, token.text);
    case "list":
      return el(
        token.ordered ? "ol" : "ul",
        { start: token.start || null },
        ...token.items.map((item) => el("li", {}, ...nodes(item.tokens))),
      );
    case "table":
      return el(
        "div",
        { class: "table" },
        el("table", {}, tableRow("th", token.header), ...token.rows.map((row) => tableRow("td", row))),
      );
    case "text":
      return token.tokens ? nodes(token.tokens) : token.raw;
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

/** @param {Token[]} tokens @returns {(Node | string)[]} */
function nodes(tokens) {
  return /** @type {MarkedToken[]} */ (tokens).flatMap(node);
}

/** A model's Markdown as elements. Links, images and HTML stay the text that they were. @param {string} text */
export function modelText(text) {
  return nodes(Lexer.lex(text.trim()));
}
