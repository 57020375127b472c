/* The commands. argv[0] is the command's last word, and the result is the exit status. */
#pragma once

typedef int command_function(int argc, char **argv);

command_function check_command, info_command;
command_function reduce_command, profile_reduce_command;
command_function scan_command, profile_scan_command;
command_function sort_command, profile_sort_command;
command_function topk_command, profile_topk_command;
command_function select_command, profile_select_command;
command_function unique_command, profile_unique_command;
command_function histogram_command, profile_histogram_command;
command_function cast_command, profile_cast_command;
command_function math_command, profile_math_command;
command_function quantize_command, profile_quantize_command;
command_function dequantize_command, profile_dequantize_command;
