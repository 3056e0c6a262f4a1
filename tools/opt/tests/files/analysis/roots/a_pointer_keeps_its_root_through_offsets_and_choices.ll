; Two places in local memory have one root, which is the thread's scratch. A choice between a buffer
; and local memory is a root of its own, and not scratch.

define void @choices(ptr %a, i32 %m, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp eq i32 %m, 0
  %p = getelementptr i32, ptr %local, i64 %id
  %same = select i1 %test, ptr %p, ptr %local
  %mixed = select i1 %test, ptr %p, ptr %a
  store i32 1, ptr %own
  store i32 2, ptr %same
  store i32 3, ptr %mixed
  ret void
}

; $ ursa-opt roots --only 'select|store'
; @choices:
;   v0: ptr = select v1, v2, Local
;   v3: ptr = select v1, v2, Argument(0)
;   v4: void = store v5, 1  ; into Argument(0), scratch: false
;   v6: void = store v0, 2  ; into Local, scratch: true
;   v7: void = store v3, 3  ; into v3, scratch: false
