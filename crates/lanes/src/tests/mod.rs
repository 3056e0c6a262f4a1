//! Text tests. Each kernel is the body of an LLVM function in which these are defined already: the
//! pointers `%a`, `%b` and `%local`, the `i64`s `%n` and `%id`, the `i32`s `%m` and `%i` (the id
//! again), and `%own`, the address of the item's own `i32` in `%a`.

mod locations;
mod verifier;

use crate::KERNEL;
use crate::ir::Function;

const START: &str = "entry:
    %a = load ptr, ptr %args, align 8
    %args.b = getelementptr i8, ptr %args, i64 8
    %b = load ptr, ptr %args.b, align 8
    %args.n = getelementptr i8, ptr %args, i64 16
    %n = load i64, ptr %args.n, align 8
    %args.m = getelementptr i8, ptr %args, i64 24
    %m = load i32, ptr %args.m, align 8
    %local = call ptr @ursa.local_base()
    %id = call i64 @ursa.item()
    %i = trunc i64 %id to i32
    %own = getelementptr i32, ptr %a, i64 %id";

fn module(body: &str) -> String {
    let text = format!("define void @{KERNEL}(ptr %args) {{\n{START}\n{body}\nret void\n}}");
    text.lines().flat_map(|line| [line.trim(), "\n"]).collect()
}

/// Declares the symbols that `text` only uses.
fn parse(text: &str) -> ursa_llvm::Module {
    let names = text.split('@').skip(1);
    let names = names.filter_map(|rest| rest.split([' ', '(', ')', ',', '\n']).next());
    let is_defined = |name| text.contains(&format!("define void @{name}("));
    let declarations: std::collections::BTreeSet<_> = names
        .filter(|&name| !name.starts_with("llvm.") && !is_defined(name))
        .map(|name| format!("declare void @{name}()\n"))
        .collect();
    ursa_llvm::Module::parse(String::from_iter(declarations) + text).unwrap()
}

fn unverified(body: &str) -> Function {
    crate::import::kernel(&parse(&module(body))).unwrap()
}

/// Asserts that `text` holds each part so many times.
#[track_caller]
fn assert_counts(text: impl ToString, parts: &[(&str, usize)]) {
    let text = text.to_string();
    for &(part, count) in parts {
        assert_eq!(text.matches(part).count(), count, "{part:?} in\n{text}");
    }
}

/// `body`, run only by the items for which `test` gives true.
fn when(test: &str, body: &str) -> String {
    format!(
        "%test = {test}
        br i1 %test, label %then, label %after
        then:
        {body}
        br label %after
        after:"
    )
}
