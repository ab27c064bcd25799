"""How headings, links and code look in the editor. None of it is part of the text, or of Undo."""

from PySide6.QtGui import QColor, QFont, QSyntaxHighlighter, QTextCharFormat, QTextFormat

from inglenook.ui.look import theme
from inglenook.ui.text_editor.document import CODE, QUOTES
from inglenook.ui.widgets.text import utf16_place

_HEADING_SIZES = {1: 20, 2: 17, 3: 15}


class Looks(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        block, whole = self.currentBlock(), QTextCharFormat()
        shape, colours = block.blockFormat(), theme.colours()
        if level := shape.headingLevel():
            size = theme.zoomed(_HEADING_SIZES.get(level, theme.BODY))
            whole.setProperty(QTextFormat.Property.FontPixelSize, size)
            whole.setFontWeight(QFont.Weight.Bold)
        if shape.intProperty(QUOTES):
            whole.setForeground(QColor(colours.secondary))
        if shape.hasProperty(CODE):
            whole.setFont(theme.code_font())
        self.setFormat(0, utf16_place(text, len(text)), whole)
        for each in block.textFormats():
            look = QTextCharFormat(whole)
            if each.format.fontFixedPitch():
                look.setFontFamilies(theme.code_font().families())
                look.setBackground(QColor(colours.selection))
            if each.format.anchorHref():
                look.setForeground(QColor(colours.accent))
                look.setFontUnderline(True)
            if look != whole:
                self.setFormat(each.start, each.length, look)
