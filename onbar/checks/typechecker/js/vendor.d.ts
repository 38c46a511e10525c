// What image.py puts before these files, with the parts of the compiler that its own declarations leave out.
import type * as TS from "typescript";

declare module "typescript" {
  const objectAllocator: { getIdentifierConstructor(): Function; getSymbolConstructor(): Function };
  function bindSourceFile(file: SourceFile, options: CompilerOptions): void;
  function getTokenPosOfNode(node: Node): number;
  function getSourceFileOfNode(node: Node): SourceFile;
  function isAssignmentTarget(node: Node): boolean;
  function isFileProbablyExternalModule(file: SourceFile): Node | undefined;
  function isInJSFile(node: Node): boolean;
  function isVarConst(node: VariableDeclaration): boolean;
  function skipParentheses(node: Expression): Expression;
  function forEachReturnStatement(body: Block, visit: (statement: ReturnStatement) => void): void;

  interface TypeChecker {
    getDiagnostics(file: SourceFile): Diagnostic[];
    getUnionType(types: Type[]): Type;
    createArrayType(element: Type): Type;
    getElementTypeOfArrayType(type: Type): Type | undefined;
    getTypeOfPropertyOfType(type: Type, name: string): Type | undefined;
  }
}

declare global {
  const ts: typeof TS;
  /** Declaration files by name: JavaScript's own, and onbar.d.ts. */
  const LIBRARY_TEXTS: Record<string, string>;

  type Syntax = TS.Node;
  type Expression = TS.Expression;
  type Identifier = TS.Identifier;
  type SourceFile = TS.SourceFile;
  type FunctionSyntax = TS.SignatureDeclaration;
  type Variable = TS.ParameterDeclaration | TS.VariableDeclaration | TS.BindingElement;
  type Type = TS.Type;
  type Checker = TS.TypeChecker;

  interface Sources {
    files: Record<string, string>;
    /** The files that run. Any other is read only if one of these imports it. */
    roots: string[];
    entry: string | null;
    /** The declarations made from the manifest. */
    declared: string;
  }

  interface CursorRequest extends Sources {
    question: "complete" | "hover";
    path: string;
    /** In UTF-16 code units. */
    offset: number;
  }

  interface CheckRequest extends Sources {
    colorPattern: string;
    colorForms: string;
  }

  interface Finding {
    node: Syntax;
    message: string;
    rule?: string;
    /** The id of the event or output that is wrong. Lint's finding about the same id is the same mistake. */
    subjectId?: string;
    /** Shown where none of `known` is near to `name`. */
    help?: string;
    name?: string;
    known?: string[];
  }

  /** The compiler's own functions that adapter.js uses or wraps. */
  interface Internals {
    getTypeForVariableLikeDeclaration(declaration: Syntax, ...rest: unknown[]): Type | undefined;
    checkPropertyAccessExpression(node: TS.PropertyAccessExpression, ...rest: unknown[]): Type;
    resolveCall(call: Syntax, signatures: TS.Signature[], ...rest: unknown[]): TS.Signature;
    getFlowTypeOfReference(reference: Syntax, declared: Type, ...rest: unknown[]): Type;
    resolveUntypedCall(call: Syntax): TS.Signature;
    checkExpression(node: Syntax): Type;
    functionHasImplicitReturn(fn: Syntax): boolean;
    /** For a call: has its arguments checked, each by itself, at the end of the file. */
    checkNodeDeferred(node: Syntax): void;
    getSymbolLinks(symbol: TS.Symbol): { declaredType?: Type };
    /** Turns the checker to another program, and adds the globals of one of its files. */
    adopt(program: TS.Program, declarations: SourceFile): void;
    getNodeLinks(node: Syntax): { resolvedSymbol?: TS.Symbol };
  }
}
