(class_declaration declaration_kind: "extension" name: (_) @name) @impl
(class_declaration declaration_kind: "enum" name: (_) @name) @enum
(class_declaration name: (type_identifier) @name) @class
(protocol_declaration name: (type_identifier) @name) @interface
(typealias_declaration (type_identifier) @name "=" . (_) @returns) @typedef
(inheritance_specifier inherits_from: (_) @base)
(function_declaration "func" . (simple_identifier) @name "->" . (_) @returns) @function
(function_declaration "func" . _ @name) @function
(protocol_function_declaration "func" . (simple_identifier) @name "->" . (_) @returns) @function
(protocol_function_declaration "func" . _ @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(property_declaration
  (pattern (simple_identifier) @name)
  (type_annotation (_) @returns)
  (computed_property)) @property

(lambda_literal) @closure
[(for_statement) (if_statement) (while_statement) (switch_entry) (catch_block)] @scope

(parameter (simple_identifier) @local . ":" (_) @type .)
(lambda_parameter name: (simple_identifier) @local)
(property_declaration (pattern (simple_identifier) @variable) . (type_annotation (_) @type)) @whole
(property_declaration (pattern (simple_identifier) @variable) . value: (_) @value) @whole
(protocol_property_declaration (pattern (simple_identifier) @variable) (type_annotation (_) @type)) @whole
(for_statement item: (pattern (simple_identifier) @local) collection: (_) @each)
(if_statement bound_identifier: (simple_identifier) @local . "=" . (_) @value @whole)
(guard_statement bound_identifier: (simple_identifier) @local . "=" . (_) @value @whole)

(import_declaration (identifier) @from) @import

(call_expression) @call
(constructor_expression constructed_type: (user_type) @callee)
