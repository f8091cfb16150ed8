; Read after ecmascript.scm, for TSX too.
(template_literal_type) @string
(member_expression object: (call_expression function: (import))) @quoted
(object_type) @shape
(type_annotation (_) @type)
(type_predicate_annotation (_) @type)
(type_parameters) @generics
(class_body (decorator (_) @decorator.next))
(call_expression (type_arguments) @skip)
(new_expression (type_arguments) @skip)
(as_expression "as" (_) @skip)
(satisfies_expression "satisfies" (_) @skip)

(function_signature name: (_) @name) @function
(abstract_class_declaration name: (_) @name) @class
(extends_clause "extends" @label) @base
(variable_declarator type: (type_annotation (_) @base) value: [(arrow_function) (function_expression)])
(implements_clause (_) @base)
(interface_declaration name: (_) @name) @interface
(extends_type_clause type: (_) @base)
(type_alias_declaration name: (_) @name value: (_) @type) @alias
(enum_declaration name: (_) @name) @enum
(enum_body name: (_) @case @name)
(enum_assignment name: (_) @name value: (_) @skip) @case
(internal_module name: [(identifier) @name (nested_identifier object: (identifier) @name)]) @namespace
(module name: (identifier) @name) @namespace
(module name: (string)) @skip
(ambient_declaration "global") @skip
(import_alias . (identifier) @name) @variable

(public_field_definition name: (_) @name) @field
(public_field_definition ["static" "readonly"] @modifier)
(public_field_definition value: [(arrow_function) (function_expression)]) @function
(property_signature name: (_) @name) @field
(index_signature) @index
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
[(call_signature) (construct_signature)] @function
(public_field_definition (accessibility_modifier) @private (#not-eq? @private "public"))
(method_definition (accessibility_modifier) @private (#not-eq? @private "public"))
(method_signature (accessibility_modifier) @private (#not-eq? @private "public"))
(abstract_method_signature (accessibility_modifier) @private (#not-eq? @private "public"))
"abstract" @modifier
(public_field_definition "?" @optional)
(property_signature "?" @optional)

[(required_parameter) (optional_parameter)] @parameter
(required_parameter pattern: [(identifier) @name (rest_pattern "..." @modifier (identifier) @name) (object_pattern) @skip])
(required_parameter "=" @optional value: (_) @skip)
(optional_parameter pattern: [(identifier) @name (object_pattern) @skip] "?" @optional)

(import_require_clause (identifier) @import.as source: (_) @import.module)
(export_statement "=" . (identifier) @export.name @export.default)
