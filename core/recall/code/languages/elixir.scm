; Everything in Elixir is a call, so a definition is known by the name of its macro.
(call
  target: (identifier) @_macro (arguments . (alias) @name)
  (#any-of? @_macro "defmodule" "defprotocol")) @module
(call target: (identifier) @_macro (arguments . (alias) @name) (#eq? @_macro "defimpl")) @impl
(call
  target: (identifier) @_macro
  (arguments . [
    (identifier) @name
    (call target: (identifier) @name)
    (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")
  ])
  (#match? @_macro "^def(p|macrop?|guardp?|delegate|np?)?$")) @function
(call
  target: (identifier) @verb (arguments . (string) @name) (do_block)
  (#any-of? @verb "test" "describe" "property")) @test

; The head of a definition and the types in a specification only look like calls.
(call
  target: (identifier) @_macro
  (arguments . [(call) @inert (binary_operator left: (call) @inert operator: "when")])
  (#match? @_macro "^def(p|macrop?|guardp?|delegate|np?)?$"))
(unary_operator
  operator: "@" operand: (call target: (identifier) @_attribute)
  (#match? @_attribute "^(spec|typep?|opaque|(macro)?callback)$")) @inert
(unary_operator operator: "@" operand: (call target: (identifier) @inert))

(call
  target: (identifier) @_macro (arguments . [(alias) (dot)] @paths .)
  (#eq? @_macro "alias")) @import
(call
  target: (identifier) @_macro
  (arguments . [(alias) (dot)] @paths (keywords (pair value: (alias) @alias)))
  (#any-of? @_macro "alias" "require")) @import
(call
  target: (identifier) @_macro (arguments . (alias) @paths @wildcard)
  (#eq? @_macro "import")) @import

(call
  target: (identifier) @callee
  (#not-match? @callee "^(def(p|module|protocol|impl|struct|macrop?|guardp?|delegate)?|alias|import|require|use|case|cond|if|unless|with|for|quote|unquote)$"))
; Without brackets, `user.name` reads a field.
(call target: (dot) @callee (arguments))
(binary_operator operator: "|>" right: [(identifier) @callee (call target: (dot) @callee .)])
(unary_operator
  operator: "&"
  operand: (binary_operator left: [(identifier) @callee (call target: (dot) @callee)] operator: "/"))
