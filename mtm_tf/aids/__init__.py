"""What keeps a translation checkable: its numbers, a glossary and a translation memory."""
