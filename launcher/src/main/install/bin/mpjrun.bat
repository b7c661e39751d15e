@echo off
rem Starts a job from MPJ Express's command line.
setlocal
set "TURNOUT_JAVA=java"
if defined JAVA_HOME set "TURNOUT_JAVA=%JAVA_HOME%\bin\java.exe"
"%TURNOUT_JAVA%" -XX:TieredStopAtLevel=1 -jar "%~dp0..\lib\starter.jar" %*
exit /b %ERRORLEVEL%
