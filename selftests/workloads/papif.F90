! SPDX-License-Identifier: MIT
! PAPI's Fortran calls. Prints a name and some values on each line, for guest/papi/fortran.sh.
#include "fpapi.h"
program papif
  implicit none
  integer :: ret, set, code, n, flags
  integer(8) :: values(2), memory(PAPIF_DMEM_MAXVAL)
  real :: real_time, cpu_time, rate
  character(PAPI_MAX_STR_LEN) :: name, long, short, note
  character(12) :: guarded

  ret = PAPI_VER_CURRENT
  call PAPIF_library_init(ret)
  if (ret /= PAPI_VER_CURRENT) call failed()

  set = PAPI_NULL
  name = 'PAPI_BR_INS'
  call PAPIF_create_eventset(set, ret); call check()
  call PAPIF_add_named_event(set, name, ret); call check()
  call PAPIF_start(set, ret); call check()
  call loop(100000)
  call PAPIF_read(set, values(1), ret); call check()
  call loop(200000)
  call PAPIF_stop(set, values(2), ret); call check()
  print '(a, 2(1x, i0))', 'branches', values

  call PAPIF_event_name_to_code('PAPI_TOT_INS' // char(0) // 'rest', code, ret); call check()
  call PAPIF_get_event_info(code, name, long, short, n, note, flags, ret); call check()
  print '(3a)', 'padded ', name(1:15), '|'
  guarded = '............'
  call PAPIF_event_code_to_name(code, guarded(1:8), ret); call check()
  print '(2a)', 'cut ', guarded
  call PAPIF_query_named_event('PAPI_TOT_INS' // repeat(' ', 5000), n)
  call PAPIF_query_named_event('PAPI_TOT_INS' // repeat(' ', 5000) // 'x', ret)
  print '(a, 2(1x, i0))', 'long', n, ret

  call PAPIF_set_event_domain(set, PAPI_DOM_KERNEL, ret); call check()
  call PAPIF_get_domain(set, n, PAPI_DOMAIN, ret); call check()
  call PAPIF_get_domain(set, code, PAPI_DEFDOM, ret); call check()
  print '(a, 2(1x, i0))', 'domains', n, code
  call PAPIF_get_dmem_info(memory, ret); call check()
  print '(a, 1x, i0)', 'page', memory(PAPIF_DMEM_PAGESIZE)

  call by_value()
  call loop(100000)
  call PAPIF_epc(PAPI_BR_INS, real_time, cpu_time, memory(1), memory(2), values(1), rate, ret)
  call check()
  print '(a, 1x, i0)', 'rate', values(1)
  call PAPIF_rate_stop(ret); call check()

  name = 'solve'
  call PAPIF_hl_region_begin(name, ret); call check()
  call loop(100000)
  call PAPIF_hl_region_end('solve', ret); call check()

  call PAPIF_add_named_event(set, 'nonsense', ret)
  call PAPIF_perror('prefix   ')

contains

  ! One branch for each round.
  subroutine loop(rounds)
    integer, intent(in) :: rounds
    integer, volatile :: sink
    integer :: i

    do i = 1, rounds
      sink = i
    end do
  end subroutine

  ! As a program must call PAPI before 7.2.
  subroutine by_value()
    interface
      subroutine epc(code, t1, t2, ref_cycles, cycles, count, rate, ret) bind(c, name='PAPIF_EPC')
        use iso_c_binding
        integer(c_int), value :: code
        real(c_float) :: t1, t2, rate
        integer(c_long_long) :: ref_cycles, cycles, count
        integer(c_int) :: ret
      end subroutine
    end interface

    call epc(PAPI_BR_INS, real_time, cpu_time, memory(1), memory(2), values(1), rate, ret)
    call check()
  end subroutine

  subroutine check()
    if (ret /= PAPI_OK) call failed()
  end subroutine

  subroutine failed()
    call PAPIF_perror('papif')
    stop 1
  end subroutine
end program
