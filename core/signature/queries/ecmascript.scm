; What JavaScript and TypeScript share.
[(comment) (class_static_block)] @skip
[(string) (template_string) (regex)] @string
(number) @number
[(true) (false)] @boolean

; Declarations
(export_statement "export" @export) @group
(export_statement "default" @default)
(export_statement value: [(arrow_function) (function_expression) (generator_function)] @function)
(export_statement value: (function_expression name: (_) @name))
(export_statement value: (class) @class)
(export_statement value: [(call_expression) (new_expression)] @value)
(export_statement value: (_) @variable)
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @function
(method_definition ["static" "get" "set"] @modifier)
(function_declaration body: (_) @skip)
(generator_function_declaration body: (_) @skip)
(function_expression body: (_) @skip)
(generator_function body: (_) @skip)
(arrow_function body: (_) @skip)
(method_definition body: (_) @skip)
(arrow_function parameter: (_) @parameter @name)
"async" @modifier
(private_property_identifier) @private
(decorator (_) @decorator)

(variable_declarator) @variable
(variable_declarator name: (identifier) @name)
(variable_declarator name: (array_pattern [(identifier) @name (rest_pattern (identifier) @name)]))
(variable_declarator name: (object_pattern [
  (shorthand_property_identifier_pattern) @name (pair_pattern value: (identifier) @name)
  (object_assignment_pattern left: (_) @name) (rest_pattern (identifier) @name)]))
(variable_declarator value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator value: (class)) @class
(variable_declarator value: [(call_expression) (new_expression)] @value)
(array) @skip
(object) @label
; A key counts when a call or a function declares it, as in a schema. Other keys are data.
(pair key: (_) @name value: [(call_expression) (new_expression)] @value) @field
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @function

; Imports and exports
(import_statement source: (_) @import.module)
(import_statement (import_clause [(identifier) @import.as (namespace_import (identifier) @import.as)])
  source: (_) @import.module)
; A name without a module belongs to the next module in the file.
(import_specifier name: _ @import.name !alias)
(import_specifier name: _ @import.name alias: (_) @import.as)
(export_statement source: (_) @import.module)
(export_statement "*" @export.name source: (_))
(namespace_export [(identifier) (string) "default"] @export.name)
(export_specifier name: _ @export.name !alias)
(export_specifier name: _ @export.name alias: _ @export.as)
(export_statement value: (identifier) @export.name @export.default) @skip

; CommonJS
(call_expression function: (identifier) @_require arguments: (arguments . (string) @import.module)
  (#eq? @_require "require"))
(variable_declarator
  name: [(identifier) @import.as (object_pattern) @import.names]
  value: (call_expression function: (identifier) @_require arguments: (arguments . (string) @import.module))
  (#eq? @_require "require")) @skip
(assignment_expression left: (member_expression object: (_) @_exports property: (_) @name @export)
  (#any-of? @_exports "exports" "module.exports")) @variable
(assignment_expression left: (member_expression object: (_) @_exports)
  right: [(arrow_function) (function_expression)] (#any-of? @_exports "exports" "module.exports")) @function
(assignment_expression left: (_) @_exports right: (identifier) @export.name @export.default
  (#eq? @_exports "module.exports"))
(assignment_expression left: (_) @_exports right: (object [
    (shorthand_property_identifier) @export.name (pair key: (_) @export.as value: (identifier) @export.name)
    (pair key: (_) @export.name value: [(call_expression) (new_expression) (member_expression) (object) (array)
      (string) (number) (arrow_function) (function_expression)])
    (method_definition name: (_) @export.name)])
  (#eq? @_exports "module.exports"))
(assignment_expression left: (_) @export @default right: [
    (arrow_function) (function_expression) (class) (call_expression) @value (new_expression) @value]
  (#eq? @export "module.exports")) @variable
(assignment_expression left: (_) @_exports right: [(arrow_function) (function_expression)]
  (#eq? @_exports "module.exports")) @function
(assignment_expression left: (_) @_exports right: (class) (#eq? @_exports "module.exports")) @class

; Routes: Express and its like. A client's call has neither a router before it nor a handler in it.
(call_expression function: (member_expression object: [(identifier) @route.on
    (member_expression property: (_) @route.on)] property: (_) @route.verb)
  arguments: (arguments . [(string) (template_string)] @route.path . (_))
  (#any-of? @route.verb "get" "post" "put" "patch" "delete" "head" "options" "all")
  (#match? @route.path "^./") (#match? @route.on "(?i)(app|router|routes?|server|fastify|^r)$")) @route
(call_expression function: (member_expression property: (_) @route.verb)
  arguments: (arguments . [(string) (template_string)] @route.path [(arrow_function) (function_expression)] .)
  (#any-of? @route.verb "get" "post" "put" "patch" "delete" "head" "options" "all")
  (#match? @route.path "^./")) @route
(call_expression function: (member_expression property: (_) @_route) arguments: (arguments . (string) @prefix.path .)
  (#eq? @_route "route")) @prefix.chain
(call_expression function: (member_expression object: (call_expression) property: (_) @route.verb)
  (#any-of? @route.verb "get" "post" "put" "patch" "delete" "head" "options" "all")) @route @route.link
; NestJS
(decorator (call_expression function: (identifier) @route.verb arguments: (arguments . (string)? @route.path))
  (#any-of? @route.verb "Get" "Post" "Put" "Patch" "Delete" "Head" "Options" "All")) @route @route.bare
([(export_statement (decorator (call_expression
     function: (_) @_name arguments: (arguments . (string) @prefix.path))))
  (class_declaration (decorator (call_expression
     function: (_) @_name arguments: (arguments . (string) @prefix.path))))] @prefix.scope
  (#eq? @_name "Controller"))
