; Version and App, the folder that PyInstaller made, come from windows.py.
[Setup]
AppId=app.inglenook.Inglenook
AppName=Inglenook
AppVersion={#Version}
DefaultDirName={autopf}\Inglenook
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
ChangesAssociations=yes
SolidCompression=yes
UninstallDisplayIcon={app}\inglenook.exe
WizardStyle=modern

[InstallDelete]
; Libraries of an earlier version must not linger beside the new ones.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#App}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Inglenook"; Filename: "{app}\inglenook.exe"
Name: "{autoprograms}\Inglenook quick ask"; Filename: "{app}\inglenook.exe"; Parameters: "quick"

[Registry]
; "Open with", without becoming the default for anything.
Root: HKA; Subkey: "Software\Classes\Applications\inglenook.exe"; ValueType: string; ValueName: "FriendlyAppName"; ValueData: "Inglenook"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Applications\inglenook.exe\shell\open\command"; ValueType: string; ValueData: """{app}\inglenook.exe"" ""%1"""
Root: HKA; Subkey: "Software\Classes\SystemFileAssociations\image\OpenWithList\inglenook.exe"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\SystemFileAssociations\audio\OpenWithList\inglenook.exe"; Flags: uninsdeletekey
; Start at login, which the app itself turns on.
Root: HKCU; Subkey: "Software\Microsoft\Windows\CurrentVersion\Run"; ValueName: "Inglenook"; Flags: dontcreatekey uninsdeletevalue

[Run]
Filename: "{app}\inglenook.exe"; Description: "Open Inglenook"; Flags: nowait postinstall skipifsilent
