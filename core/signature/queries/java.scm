[(line_comment) (block_comment) (block) (constructor_body) (throws) (permits) (package_declaration)] @skip
[(string_literal) (character_literal)] @string
[(decimal_integer_literal) (hex_integer_literal) (decimal_floating_point_literal)] @number
(type_parameters) @generics
[(annotation) (marker_annotation)] @decorator @label
(modifiers ["static" "abstract"] @modifier)

; Declarations. An instance's private fields are its shape, so they count.
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @record
(interface_declaration name: (_) @name) @interface
(annotation_type_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(enum_constant name: (_) @name) @case
(enum_constant body: (_) @skip)
(superclass (_) @base)
(type_list (_) @base)
(method_declaration type: (_) @type name: (_) @name) @function
(constructor_declaration name: (_) @name) @constructor
(field_declaration type: (_) @type) @field
(constant_declaration type: (_) @type) @field
(variable_declarator name: (_) @name)
(variable_declarator value: (_) @skip)
(field_declaration (modifiers "private" @private "static"))
([(method_declaration (modifiers "private" @private)) (constructor_declaration (modifiers "private" @private))
  (class_declaration (modifiers "private" @private)) (record_declaration (modifiers "private" @private))
  (interface_declaration (modifiers "private" @private)) (enum_declaration (modifiers "private" @private))])

(formal_parameter type: (_) @type name: (_) @name) @parameter
(record_declaration parameters: (formal_parameters (formal_parameter) @field))
(spread_parameter (_) @type . "..." @modifier) @parameter

(package_declaration [(identifier) (scoped_identifier)] @package)
(import_declaration (scoped_identifier name: (_) @import.name) @import.module)

; Routes: Spring, and JAX-RS
(method_declaration (modifiers (_ name: (identifier) @route.verb))
  (#match? @route.verb "^((Get|Post|Put|Patch|Delete|Request)Mapping|GET|POST|PUT|PATCH|DELETE)$")) @route @route.bare
(method_declaration (modifiers (annotation name: (_) @_name arguments: (annotation_argument_list [
    (string_literal) @route.path (element_value_array_initializer . (string_literal) @route.path)])))
  (#match? @_name "^(\\w+Mapping|Path)$")) @route
(method_declaration (modifiers (annotation name: (_) @_name arguments: (annotation_argument_list
    (element_value_pair key: (_) @_key value: [
      (string_literal) @route.path (element_value_array_initializer . (string_literal) @route.path)]))))
  (#match? @_name "Mapping$") (#any-of? @_key "value" "path")) @route
(method_declaration (modifiers (annotation name: (_) @_name arguments: (annotation_argument_list
    (element_value_pair key: (_) @_key value: (_) @route.verb))))
  (#eq? @_name "RequestMapping") (#eq? @_key "method")) @route
(class_declaration (modifiers (annotation name: (_) @_name arguments: (annotation_argument_list
    (string_literal) @prefix.path))) (#any-of? @_name "RequestMapping" "Path")) @prefix.scope
(class_declaration (modifiers (annotation name: (_) @_name arguments: (annotation_argument_list
    (element_value_pair key: (_) @_key value: (string_literal) @prefix.path))))
  (#eq? @_name "RequestMapping") (#any-of? @_key "value" "path")) @prefix.scope
