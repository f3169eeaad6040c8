"""The what-if screen: real fits as plain JSON values, and the script that draws them."""
