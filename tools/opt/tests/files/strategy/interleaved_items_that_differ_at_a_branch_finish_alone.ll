; The load of `%b` is shared. If the items differ in `%odd`, each has its values recorded, and the
; kernel itself goes on from the first fork.

define void @fork(ptr %a, ptr %b, i64 %id) {
entry:
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %step = load i32, ptr %b
  %odd = trunc i32 %x to i1
  br i1 %odd, label %then, label %exit
then:
  store i32 %step, ptr %own
  br label %exit
exit:
  ret void
}

; $ ursa-opt --strategy interleaved,2 emit --only 'define.*kernel|load i32|xor|phi i32|call void'
; @fork:
; define internal void @ursa.item_kernel(ptr %0, i64 %1, ptr %2, i32 %3, ptr %4) {
;   %x = load i32, ptr %own, align 1
;   %step = load i32, ptr %b, align 1
;   %10 = load i32, ptr %7, align 4
;   %17 = load i32, ptr %16, align 4
; define internal void @ursa.items_kernel(ptr %0, i64 %1, i64 %2, ptr %3) #0 {
;   %13 = load i32, ptr %11, align 1
;   %14 = load i32, ptr %12, align 1
;   %15 = load i32, ptr %10, align 1
;   %24 = xor i1 %16, %17
;   %29 = phi i32 [ 1, %31 ]
;   call void @ursa.item_kernel(ptr %0, i64 %1, ptr %3, i32 %29, ptr %5)
;   call void @ursa.item_kernel(ptr %0, i64 %2, ptr %3, i32 %29, ptr %6)
;   call void @ursa.items_kernel(ptr %args, i64 %lead, i64 %lead.1, ptr %local)
;   call void @ursa.item_kernel(ptr %args, i64 %item, ptr %local, i32 0, ptr null)
