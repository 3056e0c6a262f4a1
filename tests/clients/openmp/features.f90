! OpenMP's target constructs, and DO CONCURRENT. Prints PASS or FAIL for each case.
module shared
  implicit none
  integer :: factor = 2
  !$omp declare target(factor)
contains
  integer function scaled(value)
    !$omp declare target
    integer, intent(in) :: value
    scaled = factor * value
  end function

  subroutine report(name, passed)
    character(*), intent(in) :: name
    logical, intent(in) :: passed
    print '(a, 1x, a)', merge('PASS', 'FAIL', passed), name
  end subroutine
end module

program features
  use omp_lib
  use shared
  implicit none
  integer, parameter :: n = 300
  integer :: i, j, counts(n)
  real(8), allocatable :: grid(:, :), smooth(:, :)
  real(8) :: total
  logical :: on_host

  !$omp target map(from: on_host)
  on_host = omp_is_initial_device()
  !$omp end target
  call report('is_on_the_device', .not. on_host)

  factor = 3
  !$omp target update to(factor)
  !$omp target teams distribute parallel do map(from: counts)
  do i = 1, n
    counts(i) = scaled(i)
  end do
  call report('module_variables', all(counts == [(3 * i, i = 1, n)]))

  allocate(grid(0:n + 1, 0:n + 1), smooth(n, n))
  grid = reshape([((i + 2 * j, i = 0, n + 1), j = 0, n + 1)], shape(grid))
  !$omp target teams distribute parallel do collapse(2) map(to: grid) map(from: smooth)
  do j = 1, n
    do i = 1, n
      smooth(i, j) = (grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1)) / 4
    end do
  end do
  call report('allocatable_arrays', all(smooth == grid(1:n, 1:n)))

  total = 0
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + exp(log(real(i, 8)))
  end do
  call report('reductions', abs(total - n * (n + 1) / 2) < 1d-6)

  do concurrent (i = 1:n)
    counts(i) = i * i
  end do
  call report('do_concurrent', all(counts == [(i * i, i = 1, n)]))
end program
