; Private memory is space 0, a buffer 1 and local memory 3, and no test is left to run.

declare i32 @ursa.address_space(ptr)

define void @private(ptr %b) {
  %p = alloca i32
  %space = call i32 @ursa.address_space(ptr %p)
  store i32 %space, ptr %b
  ret void
}

define void @global(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %space = call i32 @ursa.address_space(ptr %own)
  store i32 %space, ptr %b
  ret void
}

define void @local(ptr %b, ptr %local) {
  %space = call i32 @ursa.address_space(ptr %local)
  store i32 %space, ptr %b
  ret void
}

; $ ursa-opt address-space dead --only store
; @private: v0: void = store Argument(0), 0
; @global: v0: void = store Argument(8), 1
; @local: v0: void = store Argument(0), 3
