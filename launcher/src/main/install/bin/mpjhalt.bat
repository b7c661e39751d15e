@echo off
rem Exists for scripts that were written for MPJ Express.
echo mpjhalt: Turnout has no daemons to stop.
exit /b 0
