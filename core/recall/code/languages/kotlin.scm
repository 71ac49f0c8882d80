(package_header (qualified_identifier) @namespace)
(class_declaration "interface" name: (identifier) @name) @interface
(class_declaration name: (identifier) @name (enum_class_body)) @enum
(class_declaration name: (identifier) @name) @class
(object_declaration name: (identifier) @name) @class
(type_alias type: (identifier) @name (user_type) @returns) @typedef
(delegation_specifier [
  (user_type) @base
  (constructor_invocation (user_type) @base)
  (explicit_delegation . (user_type) @base)
])
; An extension is a method of the type before its name.
(function_declaration
  [(user_type) @holder (nullable_type (user_type) @holder)] . name: (identifier) @name
  (function_value_parameters) . [(user_type) (nullable_type)] @returns) @function
(function_declaration
  [(user_type) @holder (nullable_type (user_type) @holder)] . name: (identifier) @name) @function
(function_declaration
  name: (identifier) @name
  (function_value_parameters) . [(user_type) (nullable_type)] @returns) @function
(function_declaration name: (identifier) @name) @function
(secondary_constructor "constructor" @name) @function
(anonymous_initializer "init" @name) @function
(property_declaration
  (variable_declaration (identifier) @name [(user_type) (nullable_type)]? @returns)
  (getter (function_body))) @property
(function_body "=" . (_) @result)

(lambda_literal) @closure
(object_literal (class_body) @scope @unbound)
[(block) (for_statement) (catch_block) (object_literal)] @scope

(class_parameter (identifier) @field . [(user_type) (nullable_type) (function_type)] @type) @whole
(parameter (identifier) @local . (_) @type)
(property_declaration (variable_declaration . (identifier) @variable . (_) @type)) @whole
(property_declaration (variable_declaration . (identifier) @variable .) "=" . (_) @value) @whole
(property_declaration (variable_declaration . (identifier) @variable .) (property_delegate)) @whole
(multi_variable_declaration (variable_declaration . (identifier) @local))
(lambda_parameters (variable_declaration . (identifier) @local (_)? @type))
(for_statement (variable_declaration . (identifier) @local) . (_) @each)

(import (qualified_identifier) @paths "*"? @wildcard (identifier)? @alias) @import

(call_expression) @call
(constructor_invocation (user_type) @callee)
(infix_expression . (_) . (identifier) @callee)
