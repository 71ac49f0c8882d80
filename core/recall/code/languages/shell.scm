(function_definition name: (word) @name) @function

(command
  name: (command_name) @_source . argument: (_) @from @wildcard
  (#any-of? @_source "source" ".")) @import

(command name: (command_name (word) @callee) (#match? @callee "^[A-Za-z_][A-Za-z0-9_:.-]*$"))
; `trap cleanup EXIT` is how a script most often uses a function without calling it.
(command name: (command_name) @_trap . argument: (word) @callee (#eq? @_trap "trap"))
