; An atomic store after the loop may be the one that ends it. A plain store signals nothing.

define void @signal(ptr %a, i64 %id) {
  %test = icmp eq i64 %id, 0
  br i1 %test, label %then, label %after
then:
  br label %spin
spin:
  %flag = load atomic i32, ptr %a acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  br label %after
after:
  store atomic i32 1, ptr %a release, align 4
  ret void
}

define void @plain(ptr %a, ptr %b, i64 %id) {
  %test = icmp eq i64 %id, 0
  br i1 %test, label %then, label %after
then:
  br label %spin
spin:
  %flag = load atomic i32, ptr %a acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  br label %after
after:
  store i32 1, ptr %b
  ret void
}

; $ ursa-opt prepare progress
; @signal: lanes leave together: true, bystanders may signal: true
; @plain: lanes leave together: true, bystanders may signal: false
