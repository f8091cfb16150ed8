(comment) @skip
(string) @quoted
(concatenated_string) @string
[(integer) (float)] @number
[(true) (false)] @boolean

; Declarations
(decorated_definition) @group
(decorator (_) @decorator)
(function_definition name: (_) @name body: (_) @skip) @function
(function_definition "async" @modifier)
(function_definition return_type: (_) @type)
(function_definition type_parameters: (_) @generics)
(class_definition name: (_) @name) @class
(class_definition type_parameters: (_) @generics)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base))
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)]) right: (_) @type) @alias
(expression_statement (assignment) @variable)
(assignment left: (identifier) @name)
(assignment left: (pattern_list (identifier) @name))
(assignment left: (tuple_pattern (identifier) @name))
(assignment type: (_) @type)
(assignment right: (call) @value)
(if_statement
  condition: (comparison_operator . (identifier) @_name "==") consequence: (_) @skip (#eq? @_name "__name__"))

; Parameters
(parameters [(identifier) (typed_parameter) (default_parameter) (typed_default_parameter)
             (list_splat_pattern) (dictionary_splat_pattern)] @parameter)
(parameters (identifier) @name)
(parameters . (identifier) @skip (#any-of? @skip "self" "cls"))
(parameters . (typed_parameter . (identifier) @_name) @skip (#any-of? @_name "self" "cls"))
(typed_parameter . (identifier) @name)
(typed_parameter type: (_) @type)
(default_parameter name: (_) @name "=" @optional value: (_) @skip)
(typed_default_parameter name: (_) @name type: (_) @type "=" @optional value: (_) @skip)
(list_splat_pattern "*" @modifier (identifier) @name) @keywords
(dictionary_splat_pattern "**" @modifier (identifier) @name)
(keyword_separator) @keywords

; Injected dependencies: FastAPI's
(call function: [(identifier) @_name (attribute attribute: (_) @_name)]
  arguments: (argument_list . [(identifier) (attribute) (call)] @depends.on) (#any-of? @_name "Depends" "Security"))

; Imports and exports
(import_statement name: (dotted_name . (identifier) @import.as) @import.module)
(import_statement name: (aliased_import name: (_) @import.module alias: (_) @import.as))
(import_from_statement module_name: (_) @import.module (wildcard_import))
(import_from_statement module_name: (_) @import.module name: (dotted_name) @import.name)
(import_from_statement
  module_name: (_) @import.module name: (aliased_import name: (_) @import.name alias: (_) @import.as))
((aliased_import name: (_) @_name alias: (_) @export.name) (#eq? @_name @export.name))
(assignment left: (identifier) @export.only (#eq? @export.only "__all__"))
(assignment left: (_) @_all right: (_ (string (string_content) @export.name)) (#eq? @_all "__all__"))
(augmented_assignment left: (_) @_all right: (_ (string (string_content) @export.name)) (#eq? @_all "__all__"))

; Routes: FastAPI, Flask and their like, and Django
(decorator (call
  function: (attribute object: (_) @route.on attribute: (_) @route.verb)
  arguments: (argument_list . [(string) @route.path (keyword_argument value: (string) @route.path)])) @route
  (#match? @route.verb "^(get|post|put|patch|delete|head|options|route|api_route|websocket)$")
  (#match? @route.path "^[\"'](/|[\"'])"))
(decorator (call arguments: (argument_list
  (keyword_argument name: (_) @_key value: (_ (string) @route.verb)))) @route (#eq? @_key "methods"))
(list (call function: (identifier) @route.verb arguments: (argument_list . (string) @route.path . (_))) @route
  (#eq? @route.verb "path"))
(assignment left: (identifier) @prefix.name right: (call arguments: (argument_list
  (keyword_argument name: (_) @_key value: (string) @prefix.path))) (#any-of? @_key "prefix" "url_prefix"))
