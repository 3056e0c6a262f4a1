use ursa_llvm::Module;

use crate::passes;

/// Gives each pass something to rewrite.
const KERNEL: &str = "declare i64 @ursa.item()
    declare ptr @ursa.local_base()
    declare i32 @ursa.address_space(ptr)
    declare i32 @ursa.group.reduce.add.i32(i32)
    define void @ursa.item_kernel(ptr %args) {
    %a = load ptr, ptr %args
    %b = load ptr, ptr %a
    %n = load i64, ptr %b
    %m = trunc i64 %n to i32
    %local = call ptr @ursa.local_base()
    %id = call i64 @ursa.item()
    %i = trunc i64 %id to i32
    %own = getelementptr i32, ptr %a, i64 %id
    %array = alloca [256 x i32]
    call void @llvm.memset.p0.i64(ptr align 4 %array, i8 0, i64 1024, i1 false)
    call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %b, i64 %n, i1 false)
    %cell = getelementptr i32, ptr %array, i32 %m
    %kept = load i32, ptr %cell
    %sum = call i32 @ursa.group.reduce.add.i32(i32 %kept)
    %next = add nsw i32 %i, %m
    %wide = sext i32 %next to i64
    %pair = getelementptr <2 x i32>, ptr %b, i64 %wide
    %both = load <2 x i32>, ptr %pair
    %index = extractelement <2 x i32> %both, i32 %m
    %far = getelementptr ptr, ptr %a, i32 %index
    %pointer = load ptr, ptr %far
    %space = call i32 @ursa.address_space(ptr %pointer)
    store i32 %space, ptr %own
    store i32 %sum, ptr %local
    ret void
}";

#[test]
fn all_that_the_passes_make_has_a_location() {
    let mut module = Module::parse(KERNEL).unwrap();
    // LLVM numbers the instructions as if each were a line.
    let target = ursa_llvm::Target::host();
    module.run_passes(&target, "debugify").unwrap();
    let mut function = crate::import::kernel(&module).unwrap();
    let imported = function.values.len();
    passes::prepare(&mut function).unwrap();
    let function = passes::lower(function, 8).unwrap().function;
    assert!(function.placed().filter(|&made| made >= imported).count() > 20);
    let lost = function
        .placed()
        .find(|&it| function[it].location.is_none());
    assert_eq!(lost, None, "in\n{function}");
}
