@echo off
rem Exists for scripts that were written for MPJ Express.
echo mpjboot: Turnout has no daemons to start: each job reaches its hosts by ssh.
exit /b 0
