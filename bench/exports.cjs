// node exports.cjs FOLDER FILE...: what the TypeScript installed in FOLDER says that each file exports.
// A file with `export * from` gets null, since its exports are written in other files.
const [folder, ...files] = process.argv.slice(2);
const ts = require(require.resolve("typescript", { paths: [folder] }));

const program = ts.createProgram(files, { noResolve: true, noLib: true, types: [], target: ts.ScriptTarget.ESNext });
const checker = program.getTypeChecker();

function exportsOf(file) {
  const source = program.getSourceFile(file);
  if (source.statements.some((node) => ts.isExportDeclaration(node) && !node.exportClause)) return null;
  const module = checker.getSymbolAtLocation(source);
  return module ? checker.getExportsOfModule(module).map((symbol) => symbol.name) : [];
}

console.log(JSON.stringify(Object.fromEntries(files.map((file) => [file, exportsOf(file)]))));
