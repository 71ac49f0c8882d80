(function_declaration name: (identifier) @name) @function
(function_declaration name: (dot_index_expression table: (_) @holder field: (identifier) @name)) @function
(function_declaration name: (method_index_expression table: (_) @holder method: (identifier) @name)) @function
(assignment_statement
  (variable_list . [
    (identifier) @name
    (dot_index_expression table: [(identifier) (dot_index_expression)] @holder field: (identifier) @name)
  ] .)
  (expression_list . (function_definition) @body .)) @function
(field . name: (identifier) @name value: (function_definition) @body) @function
(function_call
  name: (identifier) @verb
  arguments: (arguments . (string) @name (function_definition))
  (#any-of? @verb "it" "test" "describe")) @test

(function_definition) @closure
[(block) (for_statement)] @scope

(parameters (identifier) @local)
(variable_declaration
  (assignment_statement (variable_list . (identifier) @variable .) (expression_list . (_) @value)) @whole)
(variable_declaration (assignment_statement (variable_list ",") @variable) @whole)
(for_generic_clause (variable_list) @local)
(for_numeric_clause name: (identifier) @local)
(chunk (assignment_statement (variable_list . (identifier) @variable .) (expression_list . (_) @value)) @whole)

(function_call
  name: (identifier) @_require arguments: (arguments . (string) @from)
  (#eq? @_require "require")) @import

; A module is what its file returns.
(chunk (return_statement (expression_list . (identifier) @export)))
(chunk (return_statement (expression_list . (function_call
  name: (identifier) @_wrap arguments: (arguments . (identifier) @export)
  (#eq? @_wrap "setmetatable")))))
(chunk (return_statement (expression_list . (table_constructor
  (field name: (identifier) @name value: [(identifier) (dot_index_expression)] @export)))))

(function_call) @call
