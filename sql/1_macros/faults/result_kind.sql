-- The kind of kernel failure that a task's return code or an API result reports. Null for any other code, such as
-- that of an AI CPU task or of the enclosing model.
create macro internal.result_kind(code) as
case
    when code in ('0x25', '0x30', '507014', '507034', '507048') then 'timeout'
    when code in ('0x26', '0x31', '507015', '507035', '507049') then 'exception'
    when code in ('0x27', '0x32', '507016', '507036', '507042', '507043', '507044', '507045', '507050') then 'trap'
    when code in ('0x2f', '207003') then 'overflow'
end;
