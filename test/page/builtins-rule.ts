/** Finds the places where code for a page's own world would use a built-in that the page can have replaced. */

import path from "node:path";
import ts from "typescript";

/** No script can replace or shadow these. */
const UNFORGEABLE = new Set(["undefined", "window", "document", "location", "isTrusted"]);
/** They read the built-ins, so they may run only while a script starts. */
const TAKERS = new Set(["takeGetters", "takeMethods"]);

const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2024.d.ts", "lib.dom.d.ts", "lib.dom.iterable.d.ts"],
  types: [],
  strict: true,
  allowImportingTsExtensions: true,
  noEmit: true,
};

/** The entry points, and all that they import for more than its types. */
function bundledFiles(program: ts.Program, entries: string[]): Set<ts.SourceFile> {
  const files = new Set(entries.map((entry) => program.getSourceFile(entry) as ts.SourceFile));
  for (const file of files)
    for (const { importClause, moduleSpecifier } of file.statements.filter(ts.isImportDeclaration)) {
      const imported = path.join(path.dirname(file.fileName), (moduleSpecifier as ts.StringLiteral).text);
      if (!importClause?.isTypeOnly) files.add(program.getSourceFile(imported) as ts.SourceFile);
    }
  return files;
}

/** Why a piece of syntax calls into a prototype by itself. */
function hiddenCallIn(node: ts.Node): string | undefined {
  if (ts.isForOfStatement(node) || ts.isSpreadElement(node) || ts.isArrayBindingPattern(node)) return "an iterator";
  if (node.kind === ts.SyntaxKind.InstanceOfKeyword) return "instanceof";
  if (ts.isRegularExpressionLiteral(node)) return "a regular expression";
  return ts.isAwaitExpression(node) ? "await" : undefined;
}

/** One line for each, as `file:line what`. What runs as a module loads may read `globalThis` and its members. */
export function unsafeUses(entries: string[]): string[] {
  const program = ts.createProgram(entries, OPTIONS);
  const checker = program.getTypeChecker();
  const isBuiltIn = (symbol: ts.Symbol | undefined): boolean =>
    symbol?.declarations?.some((declaration) => program.isSourceFileDefaultLibrary(declaration.getSourceFile())) ??
    false;
  const isOwnField = (owner: ts.Node, name: string): boolean => {
    const type = checker.getNonNullableType(checker.getTypeAtLocation(owner));
    const hasOwnLength = checker.isArrayLikeType(type) || (type.flags & ts.TypeFlags.StringLike) !== 0;
    return UNFORGEABLE.has(name) || (name === "length" && hasOwnLength);
  };

  function faultOf(node: ts.Node, runsLater: boolean): string | undefined {
    if (!ts.isIdentifier(node)) return runsLater ? hiddenCallIn(node) : undefined;
    const { parent, text } = node;
    if (ts.isPropertyAccessExpression(parent) && parent.name === node) {
      const isUnsafe = isBuiltIn(checker.getSymbolAtLocation(node)) && !isOwnField(parent.expression, text);
      return runsLater && isUnsafe ? `.${text}` : undefined;
    }
    if (ts.isBindingElement(parent) && (parent.propertyName ?? parent.name) === node)
      return runsLater && isBuiltIn(checker.getTypeAtLocation(parent.parent).getProperty(text))
        ? `.${text}`
        : undefined;
    if (text === "globalThis" || (TAKERS.has(text) && ts.isCallExpression(parent))) return runsLater ? text : undefined;
    const symbol = ts.isShorthandPropertyAssignment(parent)
      ? checker.getShorthandAssignmentValueSymbol(parent)
      : checker.getSymbolAtLocation(node);
    return isBuiltIn(symbol) && !UNFORGEABLE.has(text) ? text : undefined;
  }

  const faults: string[] = [];
  function visit(node: ts.Node, runsLater: boolean): void {
    if (ts.isTypeNode(node) || ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node)) return;
    const fault = faultOf(node, runsLater);
    const file = node.getSourceFile();
    if (fault)
      faults.push(
        `${path.basename(file.fileName)}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1} ${fault}`,
      );
    ts.forEachChild(node, (child) => visit(child, runsLater || ts.isFunctionLike(node) || ts.isClassLike(node)));
  }
  for (const file of bundledFiles(program, entries)) visit(file, false);
  return faults;
}
