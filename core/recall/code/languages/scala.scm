(package_clause name: (package_identifier) @namespace)
(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(package_object name: (_) @name) @class
(given_definition name: (_) @name) @class
(trait_definition name: (_) @name) @interface
(enum_definition name: (_) @name) @enum
(type_definition name: (type_identifier) @name type: (_) @returns) @typedef
(extends_clause [(type_identifier) (stable_type_identifier) (generic_type)] @base)
(function_definition name: (_) @name return_type: (_)? @returns) @function
(function_declaration name: (_) @name return_type: (_)? @returns) @function
(function_definition !return_type body: [(call_expression) (instance_expression)] @result)
(call_expression
  function: (call_expression function: (identifier) @verb arguments: (arguments . (string) @name))
  (#any-of? @verb "it" "test" "describe" "property")) @test

(lambda_expression) @closure
(instance_expression (template_body) @scope @unbound)
[(block) (indented_block) (for_expression) (case_clause) (extension_definition)] @scope

(class_parameter name: (identifier) @field type: (_) @type) @whole
(parameter name: (identifier) @local type: (_) @type)
(binding name: (identifier) @local type: (_)? @type)
(lambda_expression parameters: (identifier) @local)
(val_definition pattern: (identifier) @variable type: (_)? @type value: (_) @value) @whole
(var_definition pattern: (identifier) @variable type: (_)? @type value: (_) @value) @whole
(val_declaration name: (identifier) @variable type: (_) @type) @whole
(enumerator . (identifier) @local "<-" . (_) @each)
(typed_pattern pattern: (identifier) @local type: (_) @type)
(case_class_pattern pattern: (identifier) @local)

(import_declaration) @import @paths

[(call_expression) (instance_expression)] @call
(infix_expression operator: (identifier)) @call
