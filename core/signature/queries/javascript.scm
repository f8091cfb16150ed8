; Read after ecmascript.scm.
(class_heritage (_) @base)
(field_definition property: (_) @name) @field
(field_definition "static" @modifier)
(field_definition value: [(arrow_function) (function_expression)]) @function

(formal_parameters (_) @parameter)
(formal_parameters (identifier) @name)
(formal_parameters (rest_pattern "..." @modifier (identifier) @name))
(assignment_pattern left: (identifier) @name)
(assignment_pattern "=" @optional right: (_) @skip)
(object_assignment_pattern right: (_) @skip)
(formal_parameters (object_pattern [
  (shorthand_property_identifier_pattern) @field @name (object_assignment_pattern left: (_) @name) @field]))
