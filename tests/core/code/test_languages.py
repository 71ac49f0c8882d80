"""Calls across files in Kotlin, Swift, Scala, Elixir, Lua, shell, Vue and Svelte."""

import pytest

from recall.code.parse import parse
from recall.code.targets import outline_text


def test_kotlin(check_calls):
    check_calls(
        "Disk.save",
        """
        --- store/Disk.kt
        package shop.store
        interface Saver { fun save(): Boolean }
        class Disk : Saver {
            override fun save(): Boolean = true
            fun flush() = !save() // VERIFIED
            companion object {
                fun open(): Disk = Disk()
            }
        }
        fun Disk.twice() = save() // VERIFIED
        fun spare() = Disk()
        --- App.kt
        package shop
        import shop.store.Disk as Drive
        import shop.store.*
        class Tape { fun save() {} }
        class App
        @Inject
        constructor(private val main: Drive?, val all: List<Disk>) {
            fun run(tape: Tape, other: Any) {
                main?.save() // VERIFIED
                this.main!!.save() // VERIFIED
                for (disk in all) disk.save() // VERIFIED
                val opened = Disk.open()
                retry(3) { opened.save() } // VERIFIED
                spare().save() // VERIFIED
                tape.save()
                all.forEach { it.save() } // UNKNOWN
            }
        }
        --- Old.java
        import shop.store.Disk;
        class Old { void run(Disk disk) { disk.save(); } } // VERIFIED
        """,
        ["Saver.save verified"],
    )


@pytest.mark.parametrize(("target", "marks"), [("Disk.wipe", "VERIFIED -"), ("slug", "- INFERRED")])
def test_kotlin_extensions(check_calls, target, marks):
    check_calls(
        target,
        """
        --- Disk.kt
        class Disk
        --- more/Extensions.kt
        package more
        import Disk
        fun Disk.wipe() {{}}
        fun String.slug(): String = this
        --- App.kt
        import more.*
        fun run(disk: Disk, name: String) {{
            disk.wipe() // {}
            name.slug() // {}
        }}
        """.format(*marks.split()),
    )


def test_swift(check_calls):
    check_calls(
        "Disk.save",
        """
        --- Disk.swift
        protocol Saver { func save() -> Int }
        struct Disk {
            static func open() throws -> Disk { Disk() }
            func flush() -> Int { 1 + save() } // VERIFIED
        }
        --- Disk+Save.swift
        extension Disk: Saver {
            func save() -> Int { 1 }
        }
        extension Disk {
            var size: Int { save() } // VERIFIED
        }
        --- App.swift
        import Foundation
        class Tape { func save() {} }
        class App {
            let main: Disk?
            var named: [String: Disk] = [:]
            func run(with all: [Disk], _ tape: Tape) throws {
                self.main?.save() // VERIFIED
                for disk in all { disk.save() } // VERIFIED
                named["a"]!.save() // VERIFIED
                let opened = try Disk.open()
                opened.save() // VERIFIED
                guard let sure = main else { return }
                sure.save() // VERIFIED
                tape.save()
                all.map { $0.save() } // UNKNOWN
            }
        }
        """,
        ["Saver.save verified"],
    )


def test_scala(check_calls):
    check_calls(
        "Disk.save",
        """
        --- store/Disk.scala
        package shop.store
        trait Saver { def save(n: Int): Unit }
        class Disk extends Saver {
          def save(n: Int): Unit = ()
          def flush() = save(1) // VERIFIED
        }
        object Disk { def open(): Disk = new Disk() }
        --- App.scala
        package shop
        import shop.store.{Disk => Drive}
        import shop.store._
        class Tape { def save(n: Int) = () }
        class App(main: Drive, all: Seq[Disk]):
          def run(tape: Tape): Unit =
            main.save(1) // VERIFIED
            main save 2 // VERIFIED
            for (disk <- all) disk.save(1) // VERIFIED
            val made = new Disk()
            made.save(1) // VERIFIED
            Disk.open().save(1) // VERIFIED
            tape.save(1)
        """,
        ["Saver.save verified"],
    )


def test_elixir(check_calls):
    check_calls(
        "Shop.Store.Disk.save!",
        """
        --- lib/shop.ex
        defmodule Shop do
          def start, do: Shop.Store.Disk.save!(1) # VERIFIED
        end
        --- lib/disk.ex
        defmodule Shop.Store.Disk do
          @spec save!(term) :: :ok
          def save!(nil), do: :ok
          def save!(item) when is_map(item) do
            save!(nil) # VERIFIED
          end
          defp flush, do: __MODULE__.save!(nil) # VERIFIED
        end
        --- lib/app.ex
        defmodule Shop.App do
          alias Shop.Store.{Disk, Tape}
          alias Shop.Store.Disk, as: Drive
          def run(items, store) do
            items |> Disk.save!() # VERIFIED
            Enum.map(items, &Drive.save!/1) # VERIFIED
            Tape.save!(1)
            File.save!(1)
            store.save!(1) # INFERRED
          end
        end
        --- test/disk_test.exs
        defmodule DiskTest do
          import Shop.Store.Disk
          test "saves" do
            1 |> save! # VERIFIED
          end
        end
        """,
    )


@pytest.mark.parametrize(
    ("target", "module"),
    [
        ("M.save", "local M = {}\nfunction M.save() end\nreturn M"),
        ("M.save", "local M = {}\nM.save = function() end\nreturn setmetatable(M, {})"),
        ("M.save", "local M = { save = function() end }\nreturn M"),
        ("write", "local function write() end\nreturn { save = write }"),
    ],
)
def test_lua(check_calls, repo, target, module):
    repo.write("lua/store/disk/init.lua", module)
    check_calls(
        target,
        """
        --- lua/store/tape.lua
        local Tape = {}
        function Tape:save() self:save() end
        return Tape
        --- lua/app.lua
        local disk = require("store.disk")
        local tape = require "store.tape"
        local function run()
          disk.save() -- VERIFIED
          require("store.disk").save() -- VERIFIED
          tape:save()
        end
        """,
    )


def test_shell(check_calls):
    check_calls(
        "disk::save-all",
        """
        --- lib/disk.sh
        function disk::save-all { sync; }
        tape::save-all() { disk::save-all; } # VERIFIED
        --- bin/deploy
        #!/usr/bin/env bash
        source "$(dirname "$0")/../lib/disk.sh"
        trap disk::save-all EXIT # VERIFIED
        result=$(disk::save-all now) # VERIFIED
        tape::save-all
        echo disk::save-all
        --- other.sh
        if true; then disk::save-all; fi # INFERRED
        save-all
        """,
    )


def test_a_shell_script_without_a_suffix_is_outlined(repo):
    repo.write("bin/deploy", "#!/bin/sh\nupload() {\n  true\n}\n")
    assert "2-4 upload()" in repo.run("map", "bin/deploy").out


def test_vue_and_svelte(check_calls):
    check_calls(
        "formatPrice",
        """
        --- src/lib/price.ts
        export function formatPrice(cents: number) {}
        --- src/Cart.vue
        <template>
          <p :title="formatPrice(1)"> <!-- VERIFIED -->
            {{ a + formatPrice(2) }} <!-- VERIFIED -->
            Call formatPrice(3) to see. <!-- {{ formatPrice(4) }} -->
          </p>
        </template>
        <!-- <script>formatPrice(5)</script> -->
        <script setup lang="ts" generic="T extends Map<string, number>">
        import { formatPrice } from './lib/price'
        const label: string = formatPrice(6) // VERIFIED
        </script>
        --- src/Auto.vue
        <script>
        import { ref } from 'vue'
        export default { methods: { show() { return formatPrice(1) } } } // INFERRED
        </script>
        --- src/routes/+page.svelte
        <script context="module">import * as price from '$lib/price'</script>
        <script>
          $: label = price.formatPrice(1) // VERIFIED
        </script>
        <p>{price.formatPrice(2)}</p> <!-- VERIFIED -->
        <style>p { width: price.formatPrice(3) }</style>
        """,
    )


@pytest.mark.parametrize(
    ("path", "text", "outline"),
    [
        (
            "a.kt",
            "class A(n: Int) {\n  init { go() }\n  fun `adds two`() = 1\n  val b: B get() = B()\n}",
            "1-5 class A(n: Int)\n  2 init\n  3 fun `adds two`()\n  4 val b: B\n",
        ),
        (
            "a.swift",
            "enum A {\n  init() {}\n  static func == (a: A, b: A) -> Bool { true }\n}",
            "1-4 enum A\n  2 init()\n  3 static func == (a: A, b: A) -> Bool\n",
        ),
        (
            "a.ex",
            "defmodule A do\n  def a(%{b: b}), do: b\n  defp c do\n  end\nend",
            "1-5 defmodule A\n  2 def a(%{b: b})\n  3-4 defp c\n",
        ),
        (
            "a.vue",
            "<template>\n<p/>\n</template>\n<script>\nfunction a() {\n}\n</script>",
            "5-6 function a()\n",
        ),
    ],
)
def test_outlines(path, text, outline):
    assert outline_text(parse(path, text)) == outline
