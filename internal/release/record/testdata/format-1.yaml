data:
  content: H4sIAAAAAAAA/6zNsQrCMBSF4d3HOHOGprTR5ikEwUUcrs2ljaW5JQldQt5d1AdwcTyHH74CeTx5zAn2VkCbv3JMXgIsdg2FxQcHiwvH3Y8MhZUzOcoEWzBx4Ej5k2vdt0Or+6YzjTl1ZjgahUArwyLNsuG70kbj+2I3MWq9K8wiyw/9LO7/cj28AgAA//9KpJ9s/AAAAA==
  revision: eyJmb3JtYXQiOjEsInJldmlzaW9uIjo3LCJzdGF0dXMiOiJmYWlsZWQiLCJkZXNjcmlwdGlvbiI6InVwZ3JhZGU6IGludGVycnVwdGVkIiwic291cmNlIjoic2hvcC0xLjIuMCIsInN0YXJ0ZWQiOiIyMDI2LTAzLTA0VDA1OjA2OjA3WiIsImRpZ2VzdCI6InNoYTI1NjowMCIsImhvb2tIYXNSdW4iOnRydWUsInN0YWxlIjpbeyJhcGlWZXJzaW9uIjoidjEiLCJraW5kIjoiQ29uZmlnTWFwIiwibmFtZXNwYWNlIjoiZWRnZSIsIm5hbWUiOiJvbGQifV0sInBhcnRzIjoxfQ==
metadata:
  labels:
    berth.dev/part: "0"
    berth.dev/release: shop
    berth.dev/revision: "7"
  name: berth.shop.v7
  namespace: edge
type: berth.dev/release
