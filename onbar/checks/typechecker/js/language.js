// Tells the language's types from the author's and from JavaScript's own.
import { AUTHOR_FOLDER, DECLARED_FILE, LANGUAGE_FILE } from "./program.js";
import { clipped, nameText } from "./syntax.js";

/** @param {Syntax | undefined} declaration */
export function isInLanguage(declaration) {
  const name = declaration && ts.getSourceFileOfNode(declaration).fileName;
  return name === LANGUAGE_FILE || name === DECLARED_FILE;
}

/** @param {Syntax | undefined} declaration */
export const isAuthors = (declaration) =>
  !!declaration && ts.getSourceFileOfNode(declaration).fileName.startsWith(AUTHOR_FOLDER);

/** @param {Type} type */
export const isAny = (type) => (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) !== 0;

/** @param {Type} type */
export const isNullish = (type) =>
  (type.flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined | ts.TypeFlags.Never)) !== 0;

/** @param {Type} type @returns {readonly Type[]} */
export const alternatives = (type) => (type.flags & ts.TypeFlags.Union ? /** @type {any} */ (type).types : [type]);

/** The one string that a type allows. @param {Type} type @returns {string | undefined} */
export const stringOf = (type) =>
  type.flags & ts.TypeFlags.StringLiteral ? /** @type {any} */ (type).value : undefined;

/** An object or a function that the language hands out. @param {Type} type @returns {boolean} */
export function isLanguageType(type) {
  if (type.flags & ts.TypeFlags.UnionOrIntersection) return /** @type {any} */ (type).types.every(isLanguageType);
  return (type.flags & ts.TypeFlags.Object) !== 0 && isInLanguage(type.symbol?.declarations?.[0]);
}

/** Its name in the declarations, such as "Ctx". @param {Type} type */
export const languageName = (type) => (isLanguageType(type) ? alternatives(type)[0].symbol?.name : undefined);

/** The interface that a method or a property belongs to. @param {Syntax} member */
export const ownerName = (member) => nameText(/** @type {any} */ (member.parent).name);

/** @param {Checker} checker @param {string} name */
export function typeNamed(checker, name) {
  const symbol = checker.resolveName(name, undefined, ts.SymbolFlags.Type, false);
  return symbol ? checker.getDeclaredTypeOfSymbol(symbol) : checker.getAnyType();
}

/** @param {Checker} checker @param {Type} type */
export function memberNames(checker, type) {
  const members = alternatives(type).flatMap((each) => checker.getPropertiesOfType(checker.getApparentType(each)));
  return [...new Set(members.map(({ name }) => name).filter((name) => !name.startsWith("__")))];
}

/** @param {Type} type */
export const literalsOf = (type) => alternatives(type).flatMap((each) => stringOf(each) ?? []);

/** What `typeof` would say, with arrays apart; undefined where that is not certain. @param {Checker} checker @param {Type} type */
export function categoryOf(checker, type) {
  if (type.flags & ts.TypeFlags.StringLike) return "string";
  if (type.flags & ts.TypeFlags.NumberLike) return "number";
  if (type.flags & ts.TypeFlags.BooleanLike) return "boolean";
  if (type.flags & ts.TypeFlags.BigIntLike) return "bigint";
  if (!(type.flags & ts.TypeFlags.Object)) return undefined;
  if (checker.isArrayType(type) || checker.isTupleType(type)) return "array";
  if (checker.getSignaturesOfType(type, ts.SignatureKind.Call).length) return "function";
  // In a .ts file, the type `{}` holds anything.
  return type.symbol || checker.getPropertiesOfType(type).length ? "object" : undefined;
}

/** In plain words: `a number`, `"day" or "week"`, `an object { time, price }`. @param {Checker} checker @param {Type} type */
export function described(checker, type) {
  const words = alternatives(type).map((each) => {
    if (each.flags & ts.TypeFlags.StringOrNumberLiteral)
      return clipped(JSON.stringify(/** @type {any} */ (each).value));
    const category = categoryOf(checker, each);
    if (category !== "object")
      return category ? `${category === "array" ? "an" : "a"} ${category}` : checker.typeToString(each);
    if (languageName(each) === "Series") return "a series";
    return isLanguageType(each) ? `an object { ${listed(memberNames(checker, each))} }` : "an object";
  });
  return [...new Set(words)].slice(0, MOST_LISTED).join(" or ");
}

/** For one of the language's objects, where a plain value is due. @param {Type} type */
export const howToRead = (type) => (languageName(type) === "Series" ? "read its .value" : "read one of its fields");

const MOST_LISTED = 30;

/** @param {string[]} names */
export const listed = (names) => names.slice(0, MOST_LISTED).join(", ") + (names.length > MOST_LISTED ? ", …" : "");

/** The type of a member, as it is written in the declarations. @param {import("typescript").Symbol} member */
export function writtenType(member) {
  const { type } = /** @type {any} */ (member.valueDeclaration) ?? {};
  return type ? ts.getSourceFileOfNode(type).text.slice(type.pos, type.end).trim() : "";
}
