def test_go(check_calls):
    check_calls(
        "Disk.Save",
        """
        --- svc/go.mod
        module example.com/svc/v2
        --- svc/store/disk.go
        package store
        type Disk struct{}
        type Saver interface{ Save() }
        type Keeper interface{ Save() }
        type Both interface { Save(); Load() }
        var _ Saver = (*Disk)(nil)
        func Open() (int, *Disk, error) { return 0, nil, nil }
        --- svc/store/save.go
        package store
        func (d *Disk) Save() {}
        func (d Disk) flush() { d.Save() } // VERIFIED
        --- svc/main.go
        package main
        import (
            "os"
            db "example.com/svc/v2/store"
        )
        type Wrapped struct{ *db.Disk }
        type Service struct{ first, second *db.Disk; all map[string]db.Disk }
        func run(s Service, w Wrapped, saver db.Saver, file *os.File, x any) {
            s.second.Save() // VERIFIED
            w.Save() // VERIFIED
            w.Disk.Save() // VERIFIED
            saver.Save()
            file.Save()
            x.(*db.Disk).Save() // VERIFIED
            for _, d := range s.all { d.Save() } // VERIFIED
            for _, c := range []struct{ in *db.Disk }{} { c.in.Save() } // VERIFIED
            var plain = &db.Disk{}
            plain.Save() // VERIFIED
            _, db, _ := db.Open()
            db.Save() // VERIFIED
            if db := saver; db != nil { db.Save() }
            db.Save() // VERIFIED
        }
        """,
        ["Saver.Save verified", "Keeper.Save inferred"],
    )


def test_go_functions_belong_to_their_package(check_calls):
    check_calls(
        "a/a.go::Run",
        """
        --- go.mod
        module example.com/m
        --- a/a.go
        package alpha
        func Run[T any](x T) {}
        --- a/b.go
        package alpha
        func b(f func(Run int)) {
            Run(1) // VERIFIED
            Run[int](1) // VERIFIED
            Run := func(int) {}
            Run(1)
        }
        --- a/a_test.go
        package alpha_test
        import "example.com/m/a"
        func TestOf() { alpha.Run[*int](nil, 1) } // VERIFIED
        func TestRun() { alpha.Run(1) } // VERIFIED
        --- b/b.go
        package b
        func Run() { Run() }
        """,
    )


def test_rust(check_calls):
    check_calls(
        "Disk::save",
        """
        --- Cargo.toml
        [package]
        name = "my-store"
        --- src/lib.rs
        mod store;
        pub use store::{disk::Disk as Drive, Saver};
        --- src/store/mod.rs
        pub mod disk;
        pub trait Saver { fn save(&self); }
        --- src/store/disk.rs
        use super::Saver;
        pub struct Disk;
        impl Disk {
            pub fn open() -> Result<Self, Error> { todo!() }
            fn flush(&self) { self.save() } // VERIFIED
        }
        impl Saver for Disk { fn save(&self) {} }
        mod tests {
            use super::*;
            fn saves(disk: &mut Disk) { assert!(disk.save()); } // VERIFIED
        }
        --- src/app.rs
        use crate::store::disk::{self, Disk};
        fn run(other: Box<dyn crate::Saver>) {
            let d = Disk::open()?;
            d.save(); // VERIFIED
            disk::Disk::save(&d); // VERIFIED
            let d = other;
            d.save();
        }
        --- tests/it.rs
        use my_store::Drive;
        fn it() { Drive::open().unwrap().save(); } // VERIFIED
        """,
        ["Saver.save verified"],
    )


def test_java(check_calls):
    check_calls(
        "com.shop.Disk.save",
        """
        --- src/com/shop/Store.java
        package com.shop;
        public interface Store { void save(); }
        --- src/com/shop/Disk.java
        package com.shop;
        public class Disk implements Store {
            public void save() {}
            public void save(int save) { save(); } // VERIFIED
            public static Disk open() { return new Disk(); }
        }
        --- src/com/app/Main.java
        package com.app;
        import com.shop.Disk;
        import com.shop.*;
        class Main extends Disk {
            private Disk disk;
            void run(Store store, java.util.List<Disk> all) {
                disk.save(); // VERIFIED
                save(); // VERIFIED
                store.save();
                var opened = Disk.open();
                opened.save(); // VERIFIED
                for (var one : all) one.save(); // VERIFIED
            }
        }
        """,
        ["Store.save verified"],
    )


def test_php(check_calls):
    check_calls(
        r"Shop\Disk::save",
        r"""
        --- src/Store.php
        <?php namespace Shop;
        interface Store { public function save(): void; }
        --- src/Disk.php
        <?php namespace Shop;
        class Disk implements Store {
            public function save(): void {}
            public static function open(): static {}
            function flush() { $this->save(); } // VERIFIED
        }
        --- src/App.php
        <?php namespace App;
        use Shop\{Disk as Drive, Store};
        class App extends Drive {
            function __construct(private ?Drive $disk, private Store $store) {}
            function save(): void {
                parent::save(); // VERIFIED
                $this->disk?->save(); // VERIFIED
                $this->store->save();
                Drive::open()->save(); // VERIFIED
                $made = new \Shop\Disk();
                $made->save(); // VERIFIED
            }
        }
        """,
        ["Store.save verified", "App.save verified"],
    )


def test_c(check_calls):
    check_calls(
        "src/store.c::save",
        """
        --- include/store.h
        char *save(int n);
        --- src/store.c
        #include "store.h"
        char *save(int n) { return 0; }
        --- src/main.c
        #include <stdio.h>
        #include "store.h"
        int main(void) { save(1); } // VERIFIED
        void with(char *(*save)(int)) { save(1); }
        --- src/own.c
        static void save(void) {}
        void own(void) { save(); }
        """,
        ["save verified"],
    )


def test_cpp(check_calls):
    check_calls(
        "Disk::save",
        """
        --- disk.h
        namespace shop {
        struct Store { virtual void save() = 0; };
        class SHOP_API Disk : public Store { public: void save() override; void flush(); };
        }
        --- disk.cpp
        #include "disk.h"
        namespace shop {
        void Disk::save() {}
        void Disk::flush() { save(); } // VERIFIED
        }
        --- main.cpp
        #include "disk.h"
        using namespace shop;
        void run(const shop::Disk& given, std::unique_ptr<Disk> owned, Store* store) {
            given.save(); // VERIFIED
            owned->save(); // VERIFIED
            auto made = new Disk();
            made->save(); // VERIFIED
            store->save();
        }
        """,
        ["Store.save verified", "Disk.save verified"],
    )


def test_csharp(check_calls):
    check_calls(
        "Disk.Save",
        """
        --- Disk.cs
        namespace Shop.Data;
        public interface IStore { void Save(); }
        public partial class Disk : IStore { public void Save() {} }
        --- Disk.Flush.cs
        namespace Shop.Data;
        public partial class Disk { void Flush() { Save(); } } // VERIFIED
        --- GlobalUsings.cs
        global using Shop.Data;
        --- App.cs
        using Drive = Shop.Data.Disk;
        namespace App {
            class Main : Disk {
                Drive Current { get; }
                private readonly Disk _disk = new();
                void Run(IStore store) {
                    _disk?.Save(); // VERIFIED
                    Current.Save(); // VERIFIED
                    base.Save(); // VERIFIED
                    var made = new Disk();
                    made.Save(); // VERIFIED
                    store.Save();
                }
            }
        }
        """,
        ["IStore.Save verified"],
    )


def test_ruby(check_calls):
    check_calls(
        "Shop::Disk#save",
        """
        --- lib/shop/disk.rb
        module Shop
          class Disk
            def save; end
            def flush
              save # VERIFIED
            end
            def shadowed(save)
              save
            end
          end
        end
        --- lib/shop/fast.rb
        require_relative "disk"
        module Shop
          class Fast < Disk
            def save; end
          end
        end
        --- app.rb
        class App
          def initialize
            @disk = Shop::Disk.new
          end
          def run(other)
            @disk.save # VERIFIED
            Shop::Fast.new.save
            other.save # UNKNOWN
          end
        end
        """,
        ["Shop.Fast.save verified"],
    )


def test_a_web_of_includes_ends(check_calls):
    includes = "".join(f'#include "h{n}.h"\n' for n in range(25))
    headers = "".join(f"--- h{n}.h\n{includes}" for n in range(25))
    main = f"--- a.c\n{includes}int main() {{ go(); }} // INFERRED\n"
    check_calls("go", f"{headers}{main}--- b.c\nvoid go() {{}}\n")
