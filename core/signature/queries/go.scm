(comment) @skip
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
[(int_literal) (float_literal) (imaginary_literal)] @number
[(struct_type) (interface_type (_))] @shape

; Declarations
(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration) @owner))
(function_declaration result: (_) @type)
(method_declaration result: (_) @type)
(block) @skip
(type_parameter_list) @generics
(type_spec name: (_) @name type: (_) @type) @alias
(type_spec type: (struct_type)) @struct
(type_spec type: (interface_type)) @interface
(type_alias name: (_) @name type: (_) @type) @alias
(field_declaration . (field_identifier) type: (_) @type) @field
(field_declaration (field_identifier) @name)
(field_declaration !name type: (_) @base)
(method_elem name: (_) @name) @function
(method_elem result: (_) @type)
(interface_type (type_elem) @base)
[(const_spec) (var_spec)] @variable
(const_spec (identifier) @name)
(const_spec type: (_) @type)
(var_spec (identifier) @name)
(var_spec type: (_) @type)
(var_spec value: (expression_list . (call_expression) @value))
(composite_literal) @skip
(func_literal) @skip

(parameter_declaration type: (_) @type) @parameter
(parameter_declaration (identifier) @name @label)
(variadic_parameter_declaration "..." @modifier type: (_) @type) @parameter
(variadic_parameter_declaration name: (_) @name)

(import_spec name: (package_identifier)? @import.as path: (_) @import.module)

; Routes: net/http, gin, echo, chi, fiber and gorilla
(call_expression function: (selector_expression operand: (_) @route.on field: (_) @route.verb)
  arguments: (argument_list . [(interpreted_string_literal) (raw_string_literal)] @route.path . (_))
  (#match? @route.verb "^(?i:get|post|put|patch|delete|head|options|any|handle|handlefunc)$")
  (#match? @route.path "^.([A-Z]+ +)?/|^..$")) @route
(call_expression function: (selector_expression operand: (call_expression) @route field: (_) @_methods)
  arguments: (argument_list (_) @route.verb) (#eq? @_methods "Methods"))
(short_var_declaration left: (expression_list . (identifier) @prefix.name) right: (expression_list . (call_expression
  function: (selector_expression operand: (_) @prefix.on field: (_) @_group)
  arguments: (argument_list . (interpreted_string_literal) @prefix.path))) (#eq? @_group "Group"))
(call_expression function: (selector_expression field: (_) @_route)
  arguments: (argument_list . (interpreted_string_literal) @prefix.path . (func_literal) @prefix.scope)
  (#eq? @_route "Route"))
