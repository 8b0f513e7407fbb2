from course_cli.main import main

main(prog_name="react-course")
