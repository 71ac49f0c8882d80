import pytest


def test_typescript_imports(check_calls):
    check_calls(
        "packages/money/src/total.ts::total",
        """
        --- tsconfig.base.json
        { // The aliases.
          "compilerOptions": {"baseUrl": ".", "paths": {"@lib/*": ["packages/money/src/*"],}},
        }
        --- app/tsconfig.json
        {"extends": "../tsconfig.base"}
        --- packages/money/package.json
        {"name": "@shop/money", "main": "dist/index.js"}
        --- packages/money/src/total.ts
        export default function total() {}
        export { total, total as sum };
        --- packages/money/src/index.ts
        export * from './total.js';
        export { default as grand } from './total';
        --- app/a.ts
        import anything, { type Other, sum as add } from '@lib/total';
        import * as money from '../packages/money/src';
        import { grand } from '@shop/money';
        import { total } from 'lodash';
        add(); // VERIFIED
        money.total(); // VERIFIED
        grand(); // VERIFIED
        anything(); // VERIFIED
        total();
        async function late() {
          const { total } = await import('@shop/money');
          total(); // VERIFIED
        }
        --- app/b.tsx
        import Sum from '@lib/total';
        const view = <Sum />; // VERIFIED
        """,
    )


def test_an_exported_name_is_not_a_local_one(check_calls):
    check_calls(
        "wrapped",
        """
        --- a.ts
        import { serve } from './base';
        const wrapped = () => serve();
        export { wrapped as serve };
        --- base.ts
        export function serve() {}
        --- b.ts
        import { serve } from './a';
        serve(); // VERIFIED
        """,
    )


def test_typescript_types_and_scopes(check_calls):
    check_calls(
        "Disk.save",
        """
        --- store.ts
        export interface Store { save(): void }
        export class Disk implements Store {
          save() {}
          flush = () => this.save(); // VERIFIED
          detached() { return function () { this.save(); }; } // UNKNOWN
        }
        export class Fast extends Disk {
          save() { super.save(); } // VERIFIED
        }
        export async function open(): Promise<Disk | undefined> {}
        export function make() { return new Disk(); }
        --- use.ts
        import { Disk, Store, make, open } from './store';
        type Parts = { disk: Disk };
        class Service {
          private spare = new Disk();
          constructor(private readonly disk: Disk, private store: Store) {}
          async work(all: Disk[], { disk }: Parts, vague: any) {
            this.disk.save(); // VERIFIED
            this.spare?.save(); // VERIFIED
            this.store.save();
            (await open())!.save(); // VERIFIED
            make().save(); // VERIFIED
            disk.save(); // VERIFIED
            for (const one of all) one.save(); // VERIFIED
            (vague as Disk).save(); // VERIFIED
            all.forEach((disk) => disk.save()); // UNKNOWN
          }
        }
        const View = ({ disk }: { disk: Disk }) => disk.save(); // VERIFIED
        describe('disk', () => {
          let subject;
          beforeEach(() => { subject = new Disk(); });
          it('saves', () => subject.save()); // VERIFIED
        });
        """,
        ["Store.save verified", "Fast.save verified"],
    )


def test_javascript(check_calls):
    check_calls(
        "lib/a.js::run",
        """
        --- lib/a.js
        function run() {}
        function blocks() {
          { const run = other; run(); }
          run(); // VERIFIED
        }
        function hoisted() { run(); if (x) { var run = other; } }
        module.exports = { run };
        --- b.cjs
        const a = require('./lib/a');
        const { run: go } = require('./lib/a.js');
        a.run(); // VERIFIED
        go(); // VERIFIED
        later(() => { function run() {} });
        run();
        """,
    )


def test_javascript_classes_and_objects(check_calls):
    check_calls(
        "Base.go",
        """
        --- base.js
        class Base { go() {} }
        module.exports = Base;
        --- b.js
        const Parent = require('./base');
        class Heir extends Parent { go() { super.go(); } } // VERIFIED
        const api = { go() {}, again() { this.go(); } };
        api.go();
        new Parent().go(); // VERIFIED
        """,
        ["Heir.go verified"],
    )


@pytest.mark.parametrize(
    "config",
    [
        "{",
        "[]",
        '{"extends": "./tsconfig.json"}',
        '{"compilerOptions": {"paths": 3}}',
        "[\n" * 5000,
    ],
    ids=["cut", "list", "circle", "number", "deep"],
)
def test_a_broken_tsconfig_leaves_the_name(check_calls, repo, config):
    repo.write("tsconfig.json", config)
    check_calls(
        "run",
        """
        --- a.ts
        export function run() {}
        --- b.ts
        import { run } from '@/a';
        run(); // INFERRED
        """,
    )
