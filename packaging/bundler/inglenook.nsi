; The names in capitals that are not defined here come from windows.py.
; It installs for one user, with no administrator, and never touches the data folder.
Name "Inglenook"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Inglenook"
RequestExecutionLevel user
ManifestDPIAware true
BrandingText " "

!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\Inglenook"
!define OPEN_WITH "Software\Classes\Applications\inglenook.exe"
!define KINDS "Software\Classes\SystemFileAssociations"
InstallDirRegKey HKCU "${LISTED}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Inglenook"
VIAddVersionKey "FileDescription" "Inglenook installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "MIT licence"

!include LogicLib.nsh
!include MUI2.nsh
!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${PANEL}"
!define MUI_FINISHPAGE_TITLE "$(installed)"
!define MUI_FINISHPAGE_TEXT "$(where)"
!define MUI_FINISHPAGE_RUN "$INSTDIR\inglenook.exe"
!define MUI_FINISHPAGE_RUN_TEXT "$(open)"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(kept)"
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!include "${LANGUAGES}"

; A program's file cannot be opened for writing while it runs.
!macro WaitUntilEnded program
    StrCpy $1 0
    ${DoWhile} ${FileExists} "$INSTDIR\${program}"
        ClearErrors
        FileOpen $0 "$INSTDIR\${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${ExitDo}
        ${EndIf}
        Sleep 250
        IntOp $1 $1 + 1
        ${If} $1 > 120
            StrCpy $1 100
            MessageBox MB_RETRYCANCEL "$(running)" /SD IDCANCEL IDRETRY +2
            Abort "$(unchanged)"
        ${EndIf}
    ${Loop}
!macroend

; It is usually running, by the clock. Only our own files go, in case the folder holds others.
!macro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\inglenook.exe"
        DetailPrint "$(closing)"
        ExecWait '"$INSTDIR\inglenook.exe" --quit'
        !insertmacro WaitUntilEnded inglenook.exe
        !insertmacro WaitUntilEnded inglenook-cli.exe
        RMDir /r "$INSTDIR\_internal"
        Delete "$INSTDIR\inglenook.exe"
        Delete "$INSTDIR\inglenook-cli.exe"
    ${EndIf}
!macroend

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${APP}"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$PROFILE" ; where the shortcuts start
    CreateShortcut "$SMPROGRAMS\Inglenook.lnk" "$INSTDIR\inglenook.exe"
    !insertmacro DeleteQuickAsk
    CreateShortcut "$SMPROGRAMS\$(quick).lnk" "$INSTDIR\inglenook.exe" "quick"

    WriteRegStr HKCU "${LISTED}" "DisplayName" "Inglenook"
    WriteRegStr HKCU "${LISTED}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${LISTED}" "DisplayIcon" "$INSTDIR\inglenook.exe"
    WriteRegStr HKCU "${LISTED}" "Publisher" "The Inglenook project"
    WriteRegStr HKCU "${LISTED}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${LISTED}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegStr HKCU "${LISTED}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD HKCU "${LISTED}" "EstimatedSize" ${KIBIBYTES}
    WriteRegDWORD HKCU "${LISTED}" "NoModify" 1
    WriteRegDWORD HKCU "${LISTED}" "NoRepair" 1

    ; "Open with", without becoming the default for anything.
    WriteRegStr HKCU "${OPEN_WITH}" "FriendlyAppName" "Inglenook"
    WriteRegStr HKCU "${OPEN_WITH}\shell\open\command" "" '"$INSTDIR\inglenook.exe" "%1"'
    WriteRegStr HKCU "${KINDS}\image\OpenWithList\inglenook.exe" "" ""
    WriteRegStr HKCU "${KINDS}\audio\OpenWithList\inglenook.exe" "" ""
SectionEnd

Section "Uninstall"
    !insertmacro RemoveProgram
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Inglenook.lnk"
    !insertmacro DeleteQuickAsk
    DeleteRegKey HKCU "${LISTED}"
    DeleteRegKey HKCU "${OPEN_WITH}"
    DeleteRegKey HKCU "${KINDS}\image\OpenWithList\inglenook.exe"
    DeleteRegKey HKCU "${KINDS}\audio\OpenWithList\inglenook.exe"
    ; Start at login, which the app itself turns on.
    DeleteRegValue HKCU "Software\Microsoft\Windows\CurrentVersion\Run" "Inglenook"
SectionEnd
