"""Another program, which covers every screen with squares of one real pixel. Scaling blurs them."""

import io

import numpy as np
from PIL import Image

TITLE = "Chequers"


def is_sharp(picture, left=0):
    """From that column on."""
    pixels = np.asarray(Image.open(io.BytesIO(picture)).convert("L")).astype(int)[:, left:]
    return all((np.abs(np.diff(pixels, axis=axis)) == 255).all() for axis in (0, 1))


def size_of(picture):
    return Image.open(io.BytesIO(picture)).size


def show():
    from PySide6.QtGui import QImage, QPainter, QRasterWindow
    from PySide6.QtWidgets import QApplication

    class Board(QRasterWindow):
        def paintEvent(self, _event):
            size = self.size() * self.devicePixelRatio()
            squares = np.indices((size.height(), size.width())).sum(axis=0) % 2 * 255
            data, kind = squares.astype(np.uint8).tobytes(), QImage.Format.Format_Grayscale8
            image = QImage(data, size.width(), size.height(), size.width(), kind)
            image.setDevicePixelRatio(self.devicePixelRatio())
            with QPainter(self) as painter:
                painter.drawImage(0, 0, image)
            print(flush=True)

    app, boards = QApplication([]), []
    for screen in app.screens():
        boards.append(board := Board())
        board.setTitle(TITLE)
        board.setScreen(screen)
        board.setGeometry(screen.geometry())
        board.showFullScreen()
    app.exec()


if __name__ == "__main__":
    show()
