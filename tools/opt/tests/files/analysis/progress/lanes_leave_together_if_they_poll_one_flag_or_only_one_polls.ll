; Lanes that poll flags of their own leave one by one, and one that has left cannot run until all
; have.

define void @one_flag(ptr %a) {
  br label %spin
spin:
  %flag = load atomic i32, ptr %a acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  ret void
}

define void @one_lane(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp eq i64 %id, 0
  br i1 %test, label %then, label %after
then:
  br label %spin
spin:
  %flag = load atomic i32, ptr %own acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  br label %after
after:
  ret void
}

define void @own_flags(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  br label %spin
spin:
  %flag = load atomic i32, ptr %own acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  ret void
}

; $ ursa-opt prepare progress
; @one_flag: lanes leave together: true, bystanders may signal: false
; @one_lane: lanes leave together: true, bystanders may signal: false
; @own_flags: lanes leave together: false, bystanders may signal: false
