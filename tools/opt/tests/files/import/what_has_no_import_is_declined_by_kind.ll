; No reason quotes the instruction, so the differential tester can count equal ones.

declare void @many(...)

define void @indirect(ptr %a) {
  call void %a()
  ret void
}

define void @variadic(i32 %m) {
  call void (...) @many(i32 %m)
  ret void
}

define void @type(ptr %a) {
  %x = load <2 x fp128>, ptr %a
  ret void
}

define void @large(ptr %a) {
  %x = load [4000 x [4000 x [4000 x {}]]], ptr %a
  ret void
}

define void @alloca(i64 %n) {
  %x = alloca i32, i64 %n
  ret void
}

define void @instruction(ptr %a) {
  %x = va_arg ptr %a, i32
  ret void
}

define void @atomic(ptr %a) {
  %x = atomicrmw uinc_wrap ptr %a, i32 1 monotonic
  ret void
}

define void @atomic_vector(ptr %a) {
  %x = atomicrmw fadd ptr %a, <2 x float> zeroinitializer monotonic
  ret void
}

; $ ursa-opt dead
; @indirect: error: it calls through a function pointer
; @variadic: error: it has a call with a variable number of arguments, which has no vector form
; @type: error: it has a value of type `fp128`, which has no vector form
; @large: error: it has a value of more than 4096 scalars, which has no vector form
; @alloca: error: it recurses, or has a private array whose size is known only as it runs
; @instruction: error: it has the instruction `vaarg`, which has no vector form
; @atomic: error: it has the atomic operation `uincwrap`, which has no vector form
; @atomic_vector: error: it has an atomic operation on a vector, which has no vector form
; [exit status 1]
