; Each is refused before any kernel is read.

define void @nothing() {
  ret void
}

; $ ursa-opt widem
; error: no step is named `widem`; --help lists them
; [exit status 1]

; $ ursa-opt dead emit
; error: `emit` goes with no other step
; [exit status 1]

; $ ursa-opt --width 3
; error: cannot parse argument "3": a width is a power of two up to 64
; [exit status 1]

; $ ursa-opt --cpu z80
; error: no CPU is named `z80`; --help lists them
; [exit status 1]

; $ ursa-opt --tier warm
; error: cannot parse argument "warm": a tier is quick, hot or tuned
; [exit status 1]

; $ ursa-opt --loops 0x1x1
; error: cannot parse argument "0x1x1": loops are row, any, flat, or XxYxZ or packed-XxYxZ with each side from 1 to 1024
; [exit status 1]

; $ ursa-opt --only (
; error: cannot parse argument "(": found open group without closing ')'
; [exit status 1]

; $ ursa-opt --fast
; error: invalid option '--fast'
; [exit status 1]

; $ ursa-opt --strategy lanes,8 regions
; error: --strategy needs an output
; [exit status 1]
